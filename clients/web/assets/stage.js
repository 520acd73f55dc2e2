const WRIST = 0;
const PALM = 1;
const INDEX_TIP = 9;
const FINGERS = [2, 6, 10, 14, 18].map((base) => [base, base + 1, base + 2, base + 3]);
const PALM_OUTLINE = [WRIST, ...FINGERS.map(([base]) => base)];
const COLOURS = { right: "#5eead4", left: "#c4b5fd" };
// In focal lengths: about what a camera sees.
const VIEW = { width: 1.3, height: 0.95 };
const TRAIL_S = 0.6;
// A hand that is seen only for a moment gets no `leave`, so silence is what removes a hand.
const STALE_MS = 500;

/** Draws `hand` messages on a canvas. The performer's axes make it a mirror. */
export class Stage {
  #canvas;
  #pen;
  #onChange;
  #hands = new Map();
  #pending = 0;

  /** `onChange` is told how many hands are in view. */
  constructor(canvas, onChange) {
    this.#canvas = canvas;
    this.#pen = canvas.getContext("2d");
    this.#onChange = onChange;
    new ResizeObserver(() => this.#redraw()).observe(canvas);
  }

  show({ source, track, hand, joints, t }) {
    const key = `${source}/${track}`;
    const before = this.#hands.get(key);
    clearTimeout(before?.expiry);
    const trail = (before?.trail ?? []).filter((point) => t - point.t < TRAIL_S);
    trail.push({ t, joint: joints[INDEX_TIP] });
    this.#hands.set(key, { hand, joints, trail, expiry: setTimeout(() => this.#remove(key), STALE_MS) });
    this.#redraw();
  }

  #remove(key) {
    this.#hands.delete(key);
    this.#redraw();
  }

  #redraw() {
    this.#onChange(this.#hands.size);
    cancelAnimationFrame(this.#pending);
    this.#pending = requestAnimationFrame(() => {
      const width = (this.#canvas.width = this.#canvas.clientWidth * devicePixelRatio);
      const height = (this.#canvas.height = this.#canvas.clientHeight * devicePixelRatio);
      const scale = Math.min(width / VIEW.width, height / VIEW.height);
      this.#pen.setTransform(scale, 0, 0, -scale, width / 2, height / 2);
      this.#pen.lineCap = this.#pen.lineJoin = "round";
      for (const hand of this.#hands.values()) this.#draw(hand);
    });
  }

  #draw({ hand, joints, trail }) {
    const pen = this.#pen;
    const size = 2 * Math.hypot(...joints[PALM].map((value, axis) => value - joints[WRIST][axis]));
    const pick = (indices) => indices.map((index) => joints[index]);
    pen.strokeStyle = pen.fillStyle = COLOURS[hand];

    trail.slice(1).forEach(({ joint }, index) => {
      const freshness = (index + 1) / trail.length;
      this.#stroke([[trail[index].joint, joint]], 0.07 * size * freshness, 0.5 * freshness);
    });

    const fingers = FINGERS.map(pick);
    this.#stroke([...fingers, pick([...PALM_OUTLINE, WRIST])], 0.2 * size, 0.14);
    this.#trace([pick(PALM_OUTLINE)]);
    pen.fill();
    this.#stroke(fingers.map((finger) => [joints[WRIST], ...finger]), 0.028 * size, 0.95);

    pen.fillStyle = "#ffffff";
    for (const [x, y] of [joints[WRIST], ...fingers.flat()]) {
      pen.beginPath();
      pen.arc(x, y, 0.032 * size, 0, 2 * Math.PI);
      pen.fill();
    }
  }

  #trace(lines) {
    this.#pen.beginPath();
    for (const line of lines) {
      line.forEach(([x, y], index) => (index ? this.#pen.lineTo(x, y) : this.#pen.moveTo(x, y)));
    }
  }

  #stroke(lines, width, opacity) {
    this.#trace(lines);
    this.#pen.lineWidth = width;
    this.#pen.globalAlpha = opacity;
    this.#pen.stroke();
  }
}
