import { $ } from "./dom.js";

const PERIOD_S = 1;
const SILENCE_MS = 3000;

const [rate, latency] = [$("#rate"), $("#latency")];
let frames = [];
let silence;

/** Takes `frame` messages, and shows the frame rate and the median latency of each second. */
export function measure(frame) {
  if (frames[0]?.source !== frame.source || frame.t < frames[0].t) frames = [];
  frames.push(frame);
  clearTimeout(silence);
  silence = setTimeout(forget, SILENCE_MS);
  const [first] = frames;
  if (frame.t - first.t < PERIOD_S) return;
  const median = frames.map(({ latency_ms }) => latency_ms).sort((a, b) => a - b)[frames.length >> 1];
  rate.textContent = `${Math.round((frame.number - first.number) / (frame.t - first.t))} fps`;
  latency.textContent = `${median < 1 ? "under 1" : Math.round(median)} ms latency`;
  rate.hidden = latency.hidden = false;
  frames = [frame];
}

function forget() {
  frames = [];
  rate.hidden = latency.hidden = true;
}
