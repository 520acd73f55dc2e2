// Draws joints as `hand` messages give them: in focal lengths, x to the performer's right and y up.

const WRIST = 0;
const PALM = 1;
const FINGERS = [2, 6, 10, 14, 18].map((base) => [base, base + 1, base + 2, base + 3]);
const PALM_OUTLINE = [WRIST, ...FINGERS.map(([base]) => base), WRIST];
const COLOURS = {
  right: "#5eead4",
  left: "#c4b5fd",
  trail: "#fbbf24",
  palm: "#2bb5a3",
  edge: "#12343c",
  shadow: "#2b3c52",
};

export const INDEX_TIP = 9;

/** From the wrist to the knuckles. It shrinks with distance, but not when the hand leans. */
export function palmLength(joints) {
  return 2 * Math.hypot(...joints[PALM].map((value, axis) => value - joints[WRIST][axis]));
}

/** Clears the canvas, and fits a view of `width` by `height` about `x`, `y` into it. */
export function penFor(canvas, { width, height, x = 0, y = 0 }) {
  const [across, down] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const pen = canvas.getContext("2d");
  const scale = Math.min(across / width, down / height);
  pen.resetTransform();
  pen.clearRect(0, 0, across, down);
  pen.setTransform(scale, 0, 0, -scale, across / 2 - scale * x, down / 2 + scale * y);
  pen.lineCap = pen.lineJoin = "round";
  return pen;
}

/** It thins towards its start. */
export function drawTrail(pen, points, width) {
  points.slice(1).forEach((point, index) => {
    const freshness = (index + 2) / points.length;
    stroke(pen, [[points[index], point]], COLOURS.trail, width * (0.15 + 0.85 * freshness));
  });
}

export function drawSkeleton(pen, joints, side) {
  const [size, colour] = [palmLength(joints), COLOURS[side]];
  const { fingers, palm } = partsOf(joints);
  pen.globalAlpha = 0.16;
  stroke(pen, [...fingers, palm], colour, 0.2 * size);
  fill(pen, palm, colour);
  pen.globalAlpha = 1;
  stroke(pen, fingers.map((finger) => [joints[WRIST], ...finger]), colour, 0.028 * size);
  pen.fillStyle = "#ffffff";
  for (const [x, y] of [joints[WRIST], ...fingers.flat()]) {
    pen.beginPath();
    pen.arc(x, y, 0.032 * size, 0, 2 * Math.PI);
    pen.fill();
  }
}

/** For a small picture. Each finger has an edge, so that a fist is more than a blot. */
export function drawSolid(pen, joints, size) {
  const { fingers, palm } = partsOf(joints);
  stroke(pen, [palm], COLOURS.palm, 0.2 * size);
  fill(pen, palm, COLOURS.palm);
  for (const finger of fingers.reverse()) {
    stroke(pen, [finger.slice(1)], COLOURS.edge, 0.28 * size);
    stroke(pen, [finger], COLOURS.right, 0.18 * size);
  }
}

export function drawShadow(pen, joints, size) {
  const { fingers, palm } = partsOf(joints);
  stroke(pen, [...fingers, palm], COLOURS.shadow, 0.19 * size);
  fill(pen, palm, COLOURS.shadow);
}

function partsOf(joints) {
  const pick = (indices) => indices.map((index) => joints[index]);
  return { fingers: FINGERS.map(pick), palm: pick(PALM_OUTLINE) };
}

function trace(pen, lines) {
  pen.beginPath();
  for (const line of lines) line.forEach(([x, y], index) => (index ? pen.lineTo(x, y) : pen.moveTo(x, y)));
}

function stroke(pen, lines, strokeStyle, lineWidth) {
  trace(pen, lines);
  Object.assign(pen, { strokeStyle, lineWidth }).stroke();
}

function fill(pen, outline, fillStyle) {
  trace(pen, [outline]);
  Object.assign(pen, { fillStyle }).fill();
}
