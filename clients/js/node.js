// Node 20 has its WebSocket only behind a flag, which a worker thread may set for itself.

import { Worker } from "node:worker_threads";

import { Handcue } from "./handcue.js";

export * from "./handcue.js";

class WorkerSocket {
  bufferedAmount = 0;
  #worker;

  constructor(url) {
    this.#worker = new Worker(new URL("./node-worker.js", import.meta.url), {
      workerData: url,
      execArgv: ["--experimental-websocket", "--no-warnings"],
    });
    this.#worker.on("message", (event) => {
      this.bufferedAmount = event.bufferedAmount;
      this[`on${event.type}`]?.(event);
      if (event.type === "close") this.close();
    });
  }

  send(text) {
    this.bufferedAmount += text.length;
    this.#worker.postMessage(text);
  }

  close() {
    this.#worker.terminate();
  }
}

Handcue.WebSocket ??= WorkerSocket;
