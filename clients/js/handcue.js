// Hand gestures from a handcue service. handcue.d.ts describes the interface.

const DEFAULT_URL = "http://localhost:8722";
const DEFAULT_TYPES = ["status", "enter", "leave", "gesture"];
const MAX_AGE_S = 2;
const FIRST_RETRY_MS = 100;
const LAST_RETRY_MS = 5000;
// Three heartbeats.
const SILENCE_MS = 15000;
// The focal length that the service assumes for a picture, in lengths of its longer side.
const FOCAL_PER_SIDE = 0.8;
const NO_CONTENT = 204;
const POLICY_VIOLATION = 1008;
const MESSAGE_TOO_BIG = 1009;

export class HandcueError extends Error {
  name = "HandcueError";

  constructor(message, retry) {
    super(message);
    this.retry = retry;
  }
}

export class Handcue {
  #endpoint;

  constructor(url = DEFAULT_URL, { token } = {}) {
    this.#endpoint = new Endpoint(url, token);
  }

  subscribe(filter, listener) {
    return new Subscription(this.#endpoint, filter, listener);
  }

  onGesture(wanted, listener) {
    if (typeof wanted === "function") [wanted, listener] = [{}, wanted];
    if (typeof wanted === "string" || Array.isArray(wanted)) wanted = { labels: wanted };
    const { onGap = warnOfGap, ...filter } = wanted;
    return this.subscribe({ ...filter, types: ["gesture"] }, (message) => {
      if (message.type === "gesture") listener(message);
      if (message.type === "gap") onGap(message);
      if (message.type === "disconnected") warnOfOutage(message);
    });
  }

  onHand(filter, listener) {
    if (typeof filter === "function") [filter, listener] = [{}, filter];
    return this.subscribe({ ...filter, types: ["hand"] }, (message) => {
      if (message.type === "hand") listener(message);
      if (message.type === "disconnected") warnOfOutage(message);
    });
  }

  stream(header, listener, options = {}) {
    return Stream.open(this.#endpoint, header, listener, options);
  }

  classify(file, options = {}) {
    return this.#post("v1/classify", file, options);
  }

  async spot(file, options = {}) {
    return (await this.#post("v1/spot", file, options)).events;
  }

  listGestures() {
    return this.#endpoint.request("v1/gestures", {});
  }

  teach(name, examples, options = {}) {
    return this.#endpoint.request("v1/gestures", { ...options, name }, upload([examples].flat()));
  }

  renameGesture(name, newName) {
    return this.#endpoint.request(pathOf(name), { newName }, { method: "PATCH" });
  }

  async deleteGesture(name) {
    await this.#endpoint.request(pathOf(name), {}, { method: "DELETE" });
  }

  async exportGestures(names = []) {
    return JSON.stringify(await this.#endpoint.request("v1/gestures/export", { names }));
  }

  async importGestures(file, options = {}) {
    return (await this.#post("v1/gestures/import", file, options)).taught;
  }

  perform(label) {
    return this.#endpoint.request("v1/synthetic/perform", { label }, { method: "POST" });
  }

  tour(on = true) {
    return this.#endpoint.request("v1/synthetic/tour", { on }, { method: "POST" });
  }

  #post(path, file, { name, ...options }) {
    return this.#endpoint.request(path, options, upload([file], name));
  }
}

/** `hand` messages of one source as the text of a recording, such as an example for `teach`. */
export function recordingOf(hands) {
  const frames = new Map();
  for (const { t, hand, joints } of hands) {
    const inPicture = joints.map(([x, y, z]) => [0.5 + FOCAL_PER_SIDE * x, 0.5 - FOCAL_PER_SIDE * y, FOCAL_PER_SIDE * z]);
    frames.set(t, [...(frames.get(t) ?? []), { side: hand, joints: inPicture }]);
  }
  const lines = [...frames].map(([t, hands]) => ({ t, hands })).sort((a, b) => a.t - b.t);
  const header = { layout: "mediapipe", width: 1000, height: 1000, mirrored: true };
  return [header, ...lines].map((line) => JSON.stringify(line)).join("\n");
}

function upload(files, name) {
  const body = new FormData();
  for (const file of files) body.append("file", new Blob([file]), name ?? file.name ?? "upload");
  return { method: "POST", body };
}

function pathOf(name) {
  return `v1/gestures/${encodeURIComponent(name)}`;
}

function warnOfGap({ missed, restarted }) {
  console.warn(`handcue: ${missed} gestures were missed${restarted ? ", and the service restarted" : ""}`);
}

function warnOfOutage({ reason }) {
  console.warn(`handcue: reconnecting: ${reason}`);
}

class Endpoint {
  #base;
  #token;

  constructor(url, token) {
    this.#base = new URL(String(url).replace(/^ws/, "http"));
    if (!/^https?:$/.test(this.#base.protocol)) throw new TypeError(`give the address as ${DEFAULT_URL}`);
    this.#base.pathname = this.#base.pathname.replace(/\/?$/, "/");
    this.#token = token ?? this.#base.searchParams.get("token");
  }

  socket(path, query) {
    return new WebSocket(this.#url(path, query).replace(/^http/, "ws"));
  }

  async request(path, query, init) {
    const answer = await fetch(this.#url(path, query), init).catch(() => Promise.reject(this.away()));
    const content = await answer.json().catch(() => null);
    if (answer.ok && (content || answer.status === NO_CONTENT)) return content;
    if (answer.ok) throw this.away();
    const { status } = answer;
    const problem = content?.detail ?? `the answer was HTTP ${status}: check the service's address`;
    throw new HandcueError(problem, status >= 500 || status === 408 || status === 429);
  }

  /** A WebSocket does not tell why its handshake failed, but the same guards answer a plain request. */
  whyNoSocket() {
    const attempt = new AbortController();
    // Unlike `AbortSignal.timeout`, a timer keeps Node alive if the request is lost.
    const timer = setTimeout(() => attempt.abort(), LAST_RETRY_MS);
    return this.request("openapi.json", {}, { signal: attempt.signal })
      .then(() => this.away())
      .catch((refusal) => refusal)
      .finally(() => clearTimeout(timer));
  }

  away() {
    return new HandcueError(`no connection to ${this.#base.origin}: is \`handcue serve\` running?`, true);
  }

  #url(path, query) {
    const url = new URL(path, this.#base);
    for (const [name, value] of Object.entries({ ...query, token: this.#token })) {
      const field = name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
      for (const item of [value ?? []].flat()) url.searchParams.append(field, item);
    }
    return url.href;
  }
}

class Subscription {
  #endpoint;
  #query;
  #listener;
  #onError;
  #socket;
  #timer;
  #epoch;
  #after;
  #offsetS;
  #retryMs = FIRST_RETRY_MS;
  #greeted = false;
  #outage = false;
  #closed = false;

  constructor(endpoint, { types = DEFAULT_TYPES, maxAgeS = MAX_AGE_S, onError, ...filter }, listener) {
    this.#endpoint = endpoint;
    this.#query = { ...filter, maxAgeS, types: [types, "heartbeat"].flat() };
    this.#listener = listener;
    this.#onError = onError ?? ((error) => void Promise.reject(error));
    this.#open();
  }

  close() {
    this.#closed = true;
    this.#hangUp();
  }

  #open() {
    const query = { ...this.#query, epoch: this.#epoch, after: this.#after };
    this.#socket = this.#endpoint.socket("v1/events", query);
    this.#greeted = false;
    this.#socket.onmessage = ({ data }) => this.#read(JSON.parse(data));
    this.#socket.onclose = this.#socket.onerror = async () => {
      this.#hangUp();
      this.#lose(this.#greeted ? this.#endpoint.away() : await this.#endpoint.whyNoSocket());
    };
    this.#expectMore();
  }

  #read(message) {
    this.#expectMore();
    const { type } = message;
    if (type === "error") return this.#lose(new HandcueError(message.message, this.#greeted || message.retry));
    if (type === "hello") {
      this.#epoch = message.epoch;
      this.#greeted = true;
      this.#outage = false;
      this.#offsetS = Infinity;
      this.#retryMs = FIRST_RETRY_MS;
      this.#ageS(message);
    }
    if ((type === "gesture" || type === "hand") && this.#ageS(message) > this.#query.maxAgeS) {
      // Clocks step and drift, so this is only a suspicion. On resuming, the service judges.
      return this.#lose(new HandcueError("events were read too late", true));
    }
    this.#after = message.id ?? message.after ?? this.#after;
    if (type !== "heartbeat") this.#listener(message);
  }

  /** How much longer it took than this connection's quickest message. The clocks need not agree. */
  #ageS({ time }) {
    const offsetS = performance.now() / 1000 - time;
    this.#offsetS = Math.min(this.#offsetS, offsetS);
    return offsetS - this.#offsetS;
  }

  #expectMore() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#lose(this.#endpoint.away()), SILENCE_MS);
  }

  #lose(error) {
    this.#hangUp();
    if (this.#closed) return;
    if (!error.retry) return this.#onError(error);
    // Uneven, so that the clients of a restarted service do not all come at once.
    this.#timer = setTimeout(() => this.#open(), (this.#retryMs * (1 + Math.random())) / 2);
    this.#retryMs = Math.min(2 * this.#retryMs, LAST_RETRY_MS);
    if (this.#outage) return;
    this.#outage = true;
    this.#listener({ type: "disconnected", reason: error.message });
  }

  #hangUp() {
    clearTimeout(this.#timer);
    this.#socket.onmessage = this.#socket.onclose = this.#socket.onerror = null;
    this.#socket.close();
  }
}

class Stream {
  #socket;

  static async open(endpoint, header, listener, options) {
    const socket = endpoint.socket("v1/stream", options);
    const stream = await new Promise((resolve, reject) => {
      socket.onopen = () => resolve(new Stream(endpoint, socket, listener));
      socket.onerror = () => endpoint.whyNoSocket().then(reject);
    });
    stream.send(header);
    return stream;
  }

  constructor(endpoint, socket, listener) {
    this.#socket = socket;
    this.closed = new Promise((resolve, reject) => {
      let last;
      socket.onerror = null;
      socket.onmessage = ({ data }) => {
        last = JSON.parse(data);
        if (last.type === "done") resolve();
        else listener(last);
      };
      socket.onclose = ({ code, reason }) => {
        const problem = last?.type === "error" ? last.message : reason || endpoint.away().message;
        reject(new HandcueError(problem, code !== POLICY_VIOLATION && code !== MESSAGE_TOO_BIG));
      };
    });
    // It is reported by `end`, or to whoever awaits `closed`.
    this.closed.catch(() => {});
  }

  get bufferedAmount() {
    return this.#socket.bufferedAmount;
  }

  send(frame) {
    this.#socket.send(typeof frame === "string" ? frame : JSON.stringify(frame));
  }

  end() {
    this.send({ type: "end" });
    return this.closed;
  }
}
