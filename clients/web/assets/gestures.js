const SYMBOLS = new Map(
  Object.entries({
    grab: "◉",
    tap: "⊙",
    expand: "⤢",
    pinch: "⋈",
    rotate_cw: "↻",
    rotate_ccw: "↺",
    swipe_right: "→",
    swipe_left: "←",
    swipe_up: "↑",
    swipe_down: "↓",
    swipe_x: "✕",
    swipe_plus: "+",
    swipe_v: "∨",
    shake: "⇄",
  }),
);
const FINGERS = { one: "one finger", whole: "whole hand" };
const LOG_LENGTH = 50;
const FADE_MS = 2200;

const tiles = document.querySelector("#gestures");
const log = document.querySelector("#log");
const cue = document.querySelector("#cue");

function named(element, label) {
  element.dataset.label = label;
  element.querySelector("b").textContent = SYMBOLS.get(label) ?? "✦";
  element.querySelector("strong").textContent = label;
  return element;
}

function fromTemplate(id) {
  return document.getElementById(id).content.firstElementChild.cloneNode(true);
}

export function listGestures(labels) {
  tiles.replaceChildren(...labels.map((label) => named(fromTemplate("gesture-tile"), label)));
}

export function announce({ label, hand, fingers, confidence, time }) {
  const entry = fromTemplate("log-entry");
  const details = [`${hand} hand`, FINGERS[fingers], `${Math.round(100 * confidence)}%`];
  for (const element of [cue, entry]) {
    named(element, label).querySelector("span").textContent = details.filter(Boolean).join(" · ");
  }
  entry.querySelector("time").textContent = new Date(1000 * time).toLocaleTimeString();
  log.prepend(entry);
  log.children[LOG_LENGTH]?.remove();

  cue.animate({ opacity: [1, 1, 0], offset: [0, 0.8] }, FADE_MS);
  const tile = [...tiles.children].find((tile) => tile.dataset.label === label);
  tile?.animate([{ backgroundColor: "#5eead455", offset: 0 }], FADE_MS);
}
