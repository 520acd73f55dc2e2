import { INDEX_TIP, drawSkeleton, drawTrail, palmLength, penFor } from "./drawing.js";

// In focal lengths: the longer side of any picture, and what is shown without one.
const PICTURE_SIDE = 1.25;
const VIEW = { width: 1.1, height: 0.9, y: 0.02 };
const TRAIL_S = 1.1;
// A hand that is seen only for a moment gets no `leave`, so silence is what removes a hand.
const STALE_MS = 500;

/** Draws `hand` messages on a canvas, over a picture if there is one. It is a mirror. */
export class Stage {
  #canvas;
  #onChange;
  #hands = new Map();
  #view = VIEW;
  #tilt = 0;
  #pending = 0;

  /** `onChange` is called when a hand comes, moves or goes. */
  constructor(canvas, onChange) {
    this.#canvas = canvas;
    this.#onChange = onChange;
    new ResizeObserver(() => this.#redraw()).observe(canvas);
  }

  /** Those in view, each with its `joints` and `distance`. */
  get hands() {
    return [...this.#hands.values()];
  }

  /** Lines the hands up with a picture that fills the same box, or with none. */
  fit(picture, tiltDeg = 0) {
    const scale = picture && PICTURE_SIDE / Math.max(picture.width, picture.height);
    this.#view = picture ? { width: scale * picture.width, height: scale * picture.height } : VIEW;
    this.#tilt = (tiltDeg * Math.PI) / 180;
  }

  show({ source, track, hand, joints: levelled, distance, t }) {
    const key = `${source}/${track}`;
    const before = this.#hands.get(key);
    clearTimeout(before?.expiry);
    const joints = levelled.map((joint) => this.#inPicture(joint));
    const trail = [...(before?.trail ?? []).filter((point) => t - point.t < TRAIL_S), { t, at: joints[INDEX_TIP] }];
    const expiry = setTimeout(() => this.#remove(key), STALE_MS);
    this.#hands.set(key, { hand, joints, distance, trail, expiry });
    this.#onChange();
    this.#redraw();
  }

  #remove(key) {
    this.#hands.delete(key);
    this.#onChange();
    this.#redraw();
  }

  #inPicture([x, y, z]) {
    const [cos, sin] = [Math.cos(this.#tilt), Math.sin(this.#tilt)];
    const depth = cos + y * sin;
    return [x / depth, (y * cos - sin) / depth, z];
  }

  #redraw() {
    cancelAnimationFrame(this.#pending);
    this.#pending = requestAnimationFrame(() => {
      const pen = penFor(this.#canvas, this.#view);
      for (const { hand, joints, trail } of this.#hands.values()) {
        drawTrail(pen, trail.map(({ at }) => at), 0.06 * palmLength(joints));
        drawSkeleton(pen, joints, hand);
      }
    });
  }
}
