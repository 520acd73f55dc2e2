import { $, bytesOf, element } from "./dom.js";

const RETRY_MS = 2000;
const CROP_PX = 40;
// Palm, forearm, then the fingers from the thumb on.
const REGION_COLOURS = [
  null,
  [203, 213, 225],
  [100, 116, 139],
  [251, 113, 133],
  [251, 191, 36],
  [94, 234, 212],
  [96, 165, 250],
  [196, 141, 255],
];

/** Shows a camera's pictures and the hand-part masks. It asks for each, and for none while out of sight. */
export class Preview {
  #picture = $("#picture");
  #parts = $("#parts");
  #onPicture;
  #request = null;
  #socket = null;

  /** `onPicture` gets the picture's canvas, or null, and the camera's tilt. */
  constructor(onPicture) {
    this.#onPicture = onPicture;
    document.addEventListener("visibilitychange", () => this.#follow());
  }

  /** `{ source, picture }`, or null for nothing. */
  watch(request) {
    this.#request = request;
    this.#follow();
  }

  #follow() {
    const wanted = this.#request && !document.hidden;
    if (wanted && !this.#socket) this.#open();
    if (!wanted && this.#socket) this.#close();
  }

  #open() {
    const socket = (this.#socket = new WebSocket(new URL("v1/preview", location).href.replace(/^http/, "ws")));
    const ask = () => socket.send(JSON.stringify({ ...this.#request, parts: true }));
    socket.onopen = ask;
    socket.onmessage = async ({ data }) => {
      const { type, picture, tilt_deg, hands } = JSON.parse(data);
      if (type !== "preview") return;
      const bitmap = picture && (await createImageBitmap(new Blob([bytesOf(picture)])));
      if (this.#socket !== socket) return;
      this.#show(bitmap, tilt_deg, hands);
      ask();
    };
    socket.onclose = () => {
      this.#close();
      setTimeout(() => this.#follow(), RETRY_MS);
    };
  }

  #close() {
    this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = null;
    this.#show(null, 0, []);
  }

  #show(bitmap, tiltDeg, hands) {
    this.#picture.hidden = !bitmap;
    if (bitmap) {
      Object.assign(this.#picture, { width: bitmap.width, height: bitmap.height });
      this.#picture.getContext("2d").drawImage(bitmap, 0, 0);
      bitmap.close();
    }
    this.#onPicture(bitmap && this.#picture, tiltDeg);
    this.#parts.hidden = !hands.length;
    $("div", this.#parts).replaceChildren(...hands.map(maskOf));
  }
}

/** Each region has its colour, and nearer is brighter. */
function maskOf({ depth, regions }) {
  const nearness = bytesOf(depth);
  const pixels = new ImageData(CROP_PX, CROP_PX);
  bytesOf(regions).forEach((region, index) => {
    const light = Math.min(0.35 + nearness[index] / 230, 1.1);
    if (region) pixels.data.set([...REGION_COLOURS[region].map((value) => light * value), 255], 4 * index);
  });
  const canvas = element("canvas", { width: CROP_PX, height: CROP_PX });
  canvas.getContext("2d", { willReadFrequently: true }).putImageData(pixels, 0, 0);
  return canvas;
}
