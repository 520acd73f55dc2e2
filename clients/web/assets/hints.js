// What to tell someone in front of the camera.

import { palmLength } from "./drawing.js";

// A D435 has no depth nearer than about 20 cm, and a swipe leaves the picture sooner than that.
const NEAR_M = 0.25;
const FAR_M = 1.3;
const PALM_M = 0.09;

const HEADLINES = {
  offline: "Reconnecting",
  none: "No camera",
  waiting: "No camera",
  ended: "The source has ended",
  refused: "Not connected",
  asking: "Allow the webcam",
  starting: "Starting",
  failed: "No webcam",
};

export const headlineOf = (state) => HEADLINES[state];

/** For a source that gives frames. Empty when all is well. */
export function nudgeFor(hands, hasSeenOne) {
  if (!hands.length) return hasSeenOne ? "Hand lost: bring it back into view" : "Raise a hand into view";
  const distances = hands.map(({ distance, joints }) => distance ?? PALM_M / palmLength(joints));
  if (Math.min(...distances) < NEAR_M) return "Too close: move your hand back";
  if (Math.min(...distances) > FAR_M) return "Far away: come a little closer";
  return "";
}
