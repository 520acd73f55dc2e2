import { element } from "./dom.js";
import { handcue } from "./service.js";

const LONG_SIDE_PX = 640;
const QUALITY = 0.7;
// One is tracked while the next travels. More would only wait, and add to the latency.
const MAX_UNANSWERED = 2;
const RETRY_MS = 1500;
const TYPES = ["gesture", "probabilities", "hand", "frame"];
const REFUSALS = {
  NotAllowedError: "The browser has blocked the webcam. Allow it beside the address, and try again.",
  NotFoundError: "This computer has no webcam. Plug one in, or drop a video on the page.",
  NotReadableError: "Another program is using the webcam. Close it, and try again.",
};
const INSECURE = "Browsers offer the webcam only on localhost or over HTTPS.";

/** Sends this computer's webcam to the service, whose events come back to this page alone. */
export class Webcam {
  /** "off", "asking" for permission, "starting" until the first result, then "on". */
  state = "off";
  /** Why it last went off by itself. */
  fault = null;
  #video;
  #onMessage;
  #onChange;
  #canvas = element("canvas");
  #attempt = new AbortController();

  constructor(video, { onMessage, onChange }) {
    this.#video = video;
    this.#onMessage = onMessage;
    this.#onChange = onChange;
  }

  async start() {
    const { signal } = (this.#attempt = new AbortController());
    this.fault = null;
    this.#become("asking");
    try {
      if (!navigator.mediaDevices) throw new Error(INSECURE);
      const wanted = { facingMode: "user", width: LONG_SIDE_PX, height: 480, frameRate: 30 };
      const media = await navigator.mediaDevices.getUserMedia({ video: wanted });
      const [track] = media.getTracks();
      if (signal.aborted) return track.stop();
      signal.addEventListener("abort", () => track.stop());
      track.onended = () => this.stop("The webcam has stopped. Plug it in again, and try again.");
      this.#video.srcObject = media;
      await this.#video.play();
      while (!signal.aborted) await this.#stream(signal).catch(waitOrGiveUp);
    } catch (error) {
      if (!signal.aborted) this.stop(REFUSALS[error.name] ?? error.message);
    }
  }

  stop(fault = null) {
    this.#attempt.abort();
    this.#video.srcObject = null;
    this.fault = fault;
    this.#become("off");
  }

  /** One connection, until it breaks or the webcam is stopped. */
  async #stream(signal) {
    let unanswered = 0;
    let callback;
    this.#become("starting");
    const read = (message) => {
      if (signal.aborted) return;
      if (message.type === "error" && !message.retry) return this.stop(message.message);
      if (message.type === "frame") {
        unanswered -= 1;
        this.#become("on");
        message.latency_ms = performance.now() - 1000 * message.t;
      }
      this.#onMessage(message);
    };
    const stream = await handcue.stream({ layout: "image" }, read, { types: TYPES });
    if (signal.aborted) return stream.end();
    let last = 0;
    const send = () => {
      const t = performance.now() / 1000;
      // A frame that repeats a time would get no answer.
      if (unanswered < MAX_UNANSWERED && t > last) {
        unanswered += 1;
        stream.send({ t: (last = t), image: this.#jpeg() });
      }
      callback = this.#video.requestVideoFrameCallback(send);
    };
    const pause = () => this.#video.cancelVideoFrameCallback(callback);
    const end = () => (pause(), stream.end());
    signal.addEventListener("abort", end);
    send();
    await stream.closed.finally(() => (pause(), signal.removeEventListener("abort", end)));
  }

  #jpeg() {
    const { videoWidth, videoHeight } = this.#video;
    const scale = Math.min(LONG_SIDE_PX / Math.max(videoWidth, videoHeight), 1);
    const [width, height] = [videoWidth, videoHeight].map((side) => Math.round(scale * side));
    Object.assign(this.#canvas, { width, height });
    this.#canvas.getContext("2d", { willReadFrequently: true }).drawImage(this.#video, 0, 0, width, height);
    return this.#canvas.toDataURL("image/jpeg", QUALITY);
  }

  #become(state) {
    if (state === this.state && state !== "off") return;
    this.state = state;
    this.#onChange();
  }
}

function waitOrGiveUp(error) {
  if (!error.retry) throw error;
  return new Promise((resume) => setTimeout(resume, RETRY_MS));
}
