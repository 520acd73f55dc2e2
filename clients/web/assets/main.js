import { subscribe } from "./connection.js";
import { announce, listGestures } from "./gestures.js";
import { Stage } from "./stage.js";

const OFFLINE = { state: "offline", message: "The service is not answering. Trying again…" };
const NO_SOURCE = { state: "none", message: "Hands that are published over /v1/stream appear here." };
const HEADLINES = {
  offline: "Reconnecting",
  none: "No camera",
  waiting: "No camera",
  streaming: "No hand in view",
  ended: "The source has ended",
};

const $ = (selector) => document.querySelector(selector);
const stage = new Stage($("canvas"), (hands) => ($("#hint").hidden = hands > 0));

function showStatus({ source, state, message }) {
  $("#connection").dataset.state = state;
  $("#connection").textContent = state === "streaming" ? source : HEADLINES[state];
  $("#synthetic").hidden = source !== "synthetic";
  $("#hint strong").textContent = HEADLINES[state];
  $("#hint span").textContent = message;
}

const handlers = {
  hello({ labels, device, camera }) {
    listGestures(labels);
    $("#device").textContent = device.toUpperCase();
    $("#device").hidden = false;
    showStatus(camera ?? NO_SOURCE);
  },
  status: showStatus,
  hand: (message) => stage.show(message),
  gesture: announce,
};

subscribe("v1/events?types=status,hand,gesture", {
  onMessage: (message) => handlers[message.type]?.(message),
  onLost: () => showStatus(OFFLINE),
});
