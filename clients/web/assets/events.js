// Puts gestures into words: the cue, the log and the bars.

import { $, fromTemplate } from "./dom.js";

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
const FADE_MS = 2400;

export const symbolOf = (label) => SYMBOLS.get(label) ?? "✦";
const percent = (share) => `${Math.round(100 * share)}%`;

/** Fills the `b`, `strong` and `span` of an element. */
export function describe(target, { label, hand, fingers, confidence }) {
  const details = [hand && `${hand} hand`, FINGERS[fingers], percent(confidence)];
  $("b", target).textContent = symbolOf(label);
  $("strong", target).textContent = label;
  $("span", target).textContent = details.filter(Boolean).join(" · ");
}

export function showBars(list, probabilities, count) {
  const likeliest = Object.entries(probabilities).sort(([, a], [, b]) => b - a);
  const rows = likeliest.slice(0, count).map(([label, share]) => {
    const row = fromTemplate("probability");
    $("strong", row).textContent = label;
    $("i", row).style.width = `${100 * share}%`;
    $("span", row).textContent = percent(share);
    return row;
  });
  list.replaceChildren(...rows);
}

export function showProbabilities({ probabilities }) {
  showBars($("#probabilities"), probabilities, 3);
}

export function announce(gesture) {
  const [cue, log, entry] = [$("#cue"), $("#log"), fromTemplate("log-entry")];
  describe(cue, gesture);
  describe(entry, { ...gesture, fingers: null });
  $("time", entry).textContent = new Date(1000 * gesture.time).toLocaleTimeString([], { hourCycle: "h23" });
  log.prepend(entry);
  log.children[LOG_LENGTH]?.remove();
  cue.animate({ opacity: [1, 1, 0], offset: [0, 0.8] }, FADE_MS);
  // A built-in gesture's own probabilities follow at once.
  showProbabilities({ probabilities: { [gesture.label]: gesture.confidence } });
}
