// A tile for each built-in gesture, in which the synthetic hand shows how it is made.

import { $, flash, fromTemplate, say } from "./dom.js";
import { INDEX_TIP, drawShadow, drawSolid, drawTrail, palmLength, penFor } from "./drawing.js";
import { symbolOf } from "./events.js";
import { handcue, read } from "./service.js";

const REST_BEFORE_S = 0.4;
const REST_AFTER_S = 0.8;
const MARGIN = 1.05;
const HELP = {
  synthetic: "Choose one, and the synthetic hand performs it.",
  camera: "Use either hand, about half a metre from the camera.",
};

const [list, caption, tour] = [$("#gestures"), $("#guide .heading p"), $("#tour input")];
const calm = matchMedia("(prefers-reduced-motion: reduce)");
let tiles = [];
let fps;
let canPerform = false;
let labels = [];
let loading;

/** Shows the tiles of those labels that the synthetic hand knows. */
export async function listGestures(known) {
  labels = known;
  await (loading ??= load());
  for (const { label, item } of tiles) item.hidden = !labels.includes(label);
}

export async function offerPerformances(offered) {
  canPerform = offered;
  $("#tour").hidden = !offered;
  explain();
  showProgramme((offered && (await read("v1/synthetic"))) || { waiting: [], touring: false });
}

export function highlight({ label }) {
  flash(tiles.find((tile) => tile.label === label)?.button);
  if (canPerform) read("v1/synthetic").then((programme) => programme && showProgramme(programme));
}

async function load() {
  const guide = await read("v1/synthetic/guide");
  if (!guide) return void (loading = null);
  fps = guide.fps;
  tiles = guide.gestures.map(tileFor);
  list.replaceChildren(...tiles.map(({ item }) => item));
  new ResizeObserver(() => tiles.forEach((tile) => (tile.shown = null))).observe(list);
  setInterval(() => document.hidden || tiles.forEach(draw), 1000 / fps);
}

function tileFor({ label, motion, frames }) {
  const item = fromTemplate("gesture-tile");
  const button = $("button", item);
  const size = Math.max(...frames.map(palmLength));
  const tile = { label, motion, frames, item, button, size, view: viewOf(frames.flat(), size), began: 0 };
  $("b", item).textContent = symbolOf(label);
  $("strong", item).textContent = label;
  button.title = motion;
  button.onfocus = button.onpointerenter = () => explain(tile);
  button.onblur = button.onpointerleave = () => explain();
  button.onclick = () => {
    tile.began = performance.now();
    if (!canPerform) return;
    order(handcue.perform(label));
    $("#stage").scrollIntoView({ block: "nearest" });
  };
  return tile;
}

function viewOf(points, size) {
  const [[x, width], [y, height]] = [0, 1].map((axis) => {
    const values = points.map((point) => point[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return [(low + high) / 2, MARGIN * (high - low) + size / 4];
  });
  return { x, y, width, height };
}

function draw(tile) {
  const { frames, button, size } = tile;
  const moves = !calm.matches || button.matches(":hover, :focus");
  const loopS = REST_BEFORE_S + frames.length / fps + REST_AFTER_S;
  const step = Math.floor(((((performance.now() - tile.began) / 1000) % loopS) - REST_BEFORE_S) * fps);
  const index = Math.min(moves ? Math.max(step, 0) : Infinity, frames.length - 1);
  if (index === tile.shown) return;
  tile.shown = index;
  const pen = penFor($("canvas", button), tile.view);
  drawShadow(pen, frames[0], size);
  drawSolid(pen, frames[index], size);
  // Only there is the fingertip's path what matters.
  if (!tile.label.startsWith("swipe")) return;
  drawTrail(pen, frames.slice(0, index + 1).map((joints) => joints[INDEX_TIP]), 0.17 * size);
}

function explain(tile) {
  say(caption, tile ? `${tile.label}: ${tile.motion}` : HELP[canPerform ? "synthetic" : "camera"]);
}

function order(request) {
  request.then(showProgramme, (error) => say(caption, error.message));
}

function showProgramme({ waiting, touring }) {
  tour.checked = touring;
  for (const { label, button } of tiles) button.classList.toggle("waiting", waiting.includes(label));
}

tour.onchange = () => order(handcue.tour(tour.checked));
