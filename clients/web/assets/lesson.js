import { recordingOf } from "../handcue.js";
import { $, say } from "./dom.js";

const EXAMPLES = 3;
const BEAT_MS = 700;
const TAKE_MS = 2500;
const READ_MS = 2000;
const MIN_SEEN_SHARE = 0.5;

const panel = $("#lesson");

/** Records examples from `hand` messages, each after a countdown. */
export class Lesson {
  #attempt = null;
  #listener = null;

  constructor() {
    $("button", panel).onclick = () => this.cancel();
    document.addEventListener("keydown", ({ key }) => key === "Escape" && this.cancel());
  }

  get isOn() {
    return this.#attempt !== null;
  }

  see(hand) {
    this.#listener?.(hand);
  }

  cancel() {
    this.#attempt?.abort();
  }

  /** The examples as recordings, or null if it is cancelled. */
  async record(name) {
    const { signal } = (this.#attempt = new AbortController());
    const examples = [];
    panel.hidden = false;
    $("button", panel).focus({ preventScroll: true });
    panel.parentElement.scrollIntoView({ block: "nearest" });
    try {
      while (examples.length < EXAMPLES) {
        say($("small", panel), `${name}: example ${examples.length + 1} of ${EXAMPLES}`);
        const hands = await this.#take();
        if (isEnough(hands)) examples.push(recordingOf(hands));
        else await this.#show("Once more", "Your hand was mostly out of view.", READ_MS);
      }
      return examples;
    } catch (error) {
      if (signal.aborted) return null;
      throw error;
    } finally {
      this.#attempt = this.#listener = null;
      panel.hidden = true;
    }
  }

  async #take() {
    const hands = [];
    this.#tell("Show your hand", "The countdown starts when it is in view.");
    const { source } = await this.#until((done) => (this.#listener = done));
    for (const count of "321") await this.#show(count, "Bring your hand to where the gesture starts.", BEAT_MS);
    this.#listener = (hand) => hand.source === source && hands.push(hand);
    const progress = $("i", panel).animate({ width: ["0%", "100%"] }, TAKE_MS);
    await this.#show("Go", "Make it once, then keep still.", TAKE_MS).finally(() => progress.cancel());
    this.#listener = null;
    return hands;
  }

  #tell(headline, detail) {
    say($("strong", panel), headline);
    say($("span", panel), detail);
  }

  #show(headline, detail, ms) {
    this.#tell(headline, detail);
    return this.#until((done) => setTimeout(done, ms));
  }

  #until(start) {
    const { signal } = this.#attempt;
    return new Promise((resolve, reject) => {
      signal.onabort = () => reject(signal.reason);
      start(resolve);
    });
  }
}

function isEnough(hands) {
  const longestGapS = 0.3;
  const seenS = hands.slice(1).reduce((sum, { t }, index) => sum + Math.min(t - hands[index].t, longestGapS), 0);
  return seenS >= (MIN_SEEN_SHARE * TAKE_MS) / 1000;
}
