// Something to drive. Each action has a gesture, a key and a button.

import { $, element, flash } from "./dom.js";
import { SCENES, paint } from "./scenery.js";

const ZOOMS = [0.6, 1, 1.6, 2.5];
const PLAIN = { zoom: ZOOMS.indexOf(1), turns: 0 };
const ACTIONS = [
  { name: "Previous", symbol: "‹", gestures: ["swipe_right"], keys: ["ArrowLeft"], run: () => go(-1) },
  { name: "Next", symbol: "›", gestures: ["swipe_left"], keys: ["ArrowRight"], run: () => go(1) },
  { name: "Zoom out", symbol: "−", gestures: ["pinch"], keys: ["-"], run: () => zoom(-1) },
  { name: "Zoom in", symbol: "+", gestures: ["expand"], keys: ["+", "="], run: () => zoom(1) },
  { name: "Turn left", symbol: "↺", gestures: ["rotate_ccw"], keys: ["["], run: () => (view.turns -= 1) },
  { name: "Turn right", symbol: "↻", gestures: ["rotate_cw"], keys: ["]"], run: () => (view.turns += 1) },
  { name: "Like", symbol: "♥", gestures: ["tap"], keys: ["l"], run: () => liked.delete(index) || liked.add(index) },
  { name: "Reset", symbol: "▢", gestures: ["grab", "shake"], keys: ["0"], run: () => go(0) },
];

const strip = $("#slides div");
const pictures = SCENES.map(paint);
const liked = new Set();
let index = 0;
let view = { ...PLAIN };

export function drive({ label }) {
  act(ACTIONS.find(({ gestures }) => gestures.includes(label)));
}

function act(action) {
  if (!action) return;
  action.run();
  flash(action.button);
  show();
}

function go(steps) {
  index = (index + steps + SCENES.length) % SCENES.length;
  view = { ...PLAIN };
}

function zoom(steps) {
  view.zoom = Math.min(Math.max(view.zoom + steps, 0), ZOOMS.length - 1);
}

function show() {
  const [scale, degrees] = [ZOOMS[view.zoom], 90 * view.turns];
  strip.style.translate = `${-100 * index}%`;
  pictures.forEach((picture, each) => {
    picture.style.transform = each === index ? `rotate(${degrees}deg) scale(${scale})` : "";
  });
  $("#liked").hidden = !liked.has(index);
  const facts = [`${SCENES[index].name}, ${index + 1} of ${SCENES.length}`, scale !== 1 && `${scale}×`];
  facts.push(degrees % 360 !== 0 && `${degrees % 360}°`, liked.has(index) && "liked");
  $("#gallery .heading p").textContent = facts.filter(Boolean).join(" · ");
}

for (const picture of pictures) strip.appendChild(element("div")).append(picture);
for (const action of ACTIONS) {
  const { name, symbol, gestures, keys } = action;
  const title = `${name}: ${gestures.join(" or ")}, or the key ${keys[0]}`;
  action.button = element("button", { textContent: symbol, ariaLabel: name, title, onclick: () => act(action) });
  $("#controls").append(action.button);
}
$("#gallery").onkeydown = (event) => {
  const action = ACTIONS.find(({ keys }) => keys.includes(event.key));
  // Those are the browser's own: zoom, history and the address bar.
  if (!action || event.metaKey || event.ctrlKey !== event.altKey) return;
  event.preventDefault();
  act(action);
};
show();
