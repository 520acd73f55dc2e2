// The gallery's pictures, painted here so that the page needs no image files.

import { element } from "./dom.js";

const [WIDTH, HEIGHT] = [800, 440];
const RIDGES = 5;

export const SCENES = [
  { name: "Dusk", sky: ["#3b2a6b", "#f97368", "#ffd28a"], sun: "#fff3cf", land: "#22123f", at: 0.68, rough: 1 },
  { name: "Glacier", sky: ["#1d5fa8", "#8fd3f4", "#eaf8ff"], sun: "#ffffff", land: "#0f3057", at: 0.25, rough: 1.7 },
  { name: "Dunes", sky: ["#e2593b", "#f9a94b", "#ffe8b0"], sun: "#fffbe8", land: "#7a2414", at: 0.42, rough: 0.25 },
  { name: "Forest", sky: ["#2b7a78", "#9ad7b5", "#f4f9d8"], sun: "#fffde7", land: "#07291f", at: 0.78, rough: 0.7 },
  { name: "Midnight", sky: ["#070b24", "#1f2f6b", "#6d7fd6"], sun: "#e8edff", land: "#04061a", at: 0.3, rough: 1.3 },
];

export function paint({ sky, sun, land, at, rough }, seed) {
  const canvas = element("canvas", { width: WIDTH, height: HEIGHT });
  const pen = canvas.getContext("2d");
  pen.fillStyle = pen.createLinearGradient(0, 0, 0, 0.65 * HEIGHT);
  sky.forEach((colour, index) => pen.fillStyle.addColorStop(index / 2, colour));
  pen.fillRect(0, 0, WIDTH, HEIGHT);

  pen.fillStyle = sun;
  for (const [radius, opacity] of [[110, 0.1], [72, 0.16], [42, 1]]) {
    pen.globalAlpha = opacity;
    pen.beginPath();
    pen.arc(at * WIDTH, 0.34 * HEIGHT, radius, 0, 2 * Math.PI);
    pen.fill();
  }

  for (let ridge = 0; ridge < RIDGES; ridge++) {
    const wave = (x, length) => Math.sin(x / length + 2.4 * ridge * (seed + 1) + length);
    const peak = (x, length) => Math.asin(wave(x, length));
    pen.beginPath();
    pen.moveTo(0, HEIGHT);
    for (let x = 0; x <= WIDTH; x += 2) {
      const height = 24 * wave(x, 130) + rough * (13 * peak(x, 47) + 4 * peak(x, 17) + peak(x, 6));
      pen.lineTo(x, HEIGHT * (0.52 + 0.1 * ridge) - height);
    }
    pen.lineTo(WIDTH, HEIGHT);
    // Haze: the farther a ridge, the more of the sky's colour it keeps.
    for (const [colour, opacity] of [[sky[1], 1], [land, (ridge + 1) / RIDGES]]) {
      Object.assign(pen, { fillStyle: colour, globalAlpha: opacity });
      pen.fill();
    }
  }
  return canvas;
}
