// Holds one WebSocket for node.js.

import { parentPort, workerData } from "node:worker_threads";

const DRAIN_CHECK_MS = 20;

const socket = new WebSocket(workerData);
let drainCheck;

function report({ type, data, code, reason }) {
  parentPort.postMessage({ type, data, code, reason, bufferedAmount: socket.bufferedAmount });
}

function reportUntilDrained() {
  report({ type: "drain" });
  drainCheck = socket.bufferedAmount ? setTimeout(reportUntilDrained, DRAIN_CHECK_MS) : undefined;
}

socket.onopen = socket.onmessage = socket.onerror = socket.onclose = report;
parentPort.on("message", (text) => {
  socket.send(text);
  drainCheck ??= setTimeout(reportUntilDrained);
});
