// Decides what the page watches, the service's source or this computer's webcam, and hands its messages out.

import { $, say } from "./dom.js";
import { announce, showProbabilities } from "./events.js";
import "./files.js";
import { drive } from "./gallery.js";
import { highlight, listGestures, offerPerformances } from "./guide.js";
import { headlineOf, nudgeFor } from "./hints.js";
import { Lesson } from "./lesson.js";
import { measure } from "./meter.js";
import { Preview } from "./preview.js";
import { handcue } from "./service.js";
import { Stage } from "./stage.js";
import { highlightTaught, listTaught, offerTeaching } from "./teaching.js";
import { Webcam } from "./webcam.js";

const TYPES = ["status", "labels", "hand", "frame", "gesture", "probabilities"];
const OFFLINE = { state: "offline", message: "The service is not answering. Trying again…" };
const NO_SOURCE = { state: "none", message: "Use a webcam, or drop a video on the page." };
const WEBCAM = {
  asking: { state: "asking", message: "Its pictures go only to this service, and are not stored." },
  starting: { state: "starting", message: "The first time, the service fetches the hand models (36 MB)." },
  on: { state: "streaming", source: "your webcam" },
};
// For how long a fault of the webcam takes the place of the hints for another source.
const FAULT_MS = 10000;
const VIEWS = { realsense: ["colour", "depth", "skeleton"], webcam: ["colour", "skeleton"] };

const [video, picker] = [$("video"), $("#sources")];
const stage = new Stage($("#hands"), showHints);
const preview = new Preview((picture, tiltDeg) => usesWebcam() || stage.fit(picture, tiltDeg));
const webcam = new Webcam(video, { onMessage: present, onChange: onWebcam });
const lesson = new Lesson();
let cameras = [];
let outage = OFFLINE;
let hasSeenHand = false;
let faultUntil = 0;

const kindOf = (source = "") => source.split(":")[0];
const usesWebcam = () => webcam.state !== "off";
const camera = () => cameras[picker.selectedIndex] ?? NO_SOURCE;
const status = () => outage ?? WEBCAM[webcam.state] ?? camera();
const isSynthetic = () => status().source === "synthetic";

const presenters = {
  frame(frame) {
    if (usesWebcam() || frame.source === status().source || status().state !== "streaming") measure(frame);
  },
  probabilities: (message) => lesson.isOn || showProbabilities(message),
  hand(hand) {
    hasSeenHand = true;
    stage.show(hand);
    if (hand.source !== "synthetic") lesson.see(hand);
  },
  gesture(gesture) {
    if (lesson.isOn) return;
    for (const show of [announce, highlight, highlightTaught, drive]) show(gesture);
  },
};

function present(message) {
  presenters[message.type]?.(message);
}

const handlers = {
  hello(hello) {
    outage = null;
    Object.assign($("#device"), { textContent: hello.device.toUpperCase(), hidden: false });
    handlers.labels(hello);
    listCameras(hello.cameras);
  },
  labels({ labels }) {
    listGestures(labels);
    listTaught();
  },
  status(news) {
    // A RealSense gains its serial number once it is found.
    const isIt = ({ source }) => source === news.source || source === kindOf(news.source);
    listCameras(cameras.map((each) => (isIt(each) ? news : each)));
  },
  disconnected() {
    outage = OFFLINE;
    refresh();
  },
};

function route(message) {
  const { type, source } = message;
  if (type in handlers) handlers[type](message);
  else if (!usesWebcam() && (source === camera().source || kindOf(source) === "stream")) present(message);
}

function listCameras(listed) {
  const chosen = picker.selectedIndex;
  cameras = listed;
  picker.replaceChildren(...cameras.map(({ source }) => new Option(source)));
  if (cameras[chosen]) picker.selectedIndex = chosen;
  refresh();
}

function onWebcam() {
  if (!usesWebcam()) lesson.cancel();
  faultUntil = performance.now() + FAULT_MS;
  setTimeout(showHints, FAULT_MS);
  refresh();
}

function refresh() {
  const { state, source } = status();
  const view = chooseView(state === "streaming" ? VIEWS[usesWebcam() ? "webcam" : kindOf(source)] : null);
  $("#connection").dataset.state = state;
  say($("#connection"), state === "streaming" ? source : headlineOf(state));
  say($("#webcam"), usesWebcam() ? "Stop the webcam" : "Use this computer's webcam");
  $("#webcam").classList.toggle("primary", !usesWebcam());
  $("#synthetic").hidden = !isSynthetic();
  picker.hidden = cameras.length < 2 || usesWebcam();
  video.hidden = !usesWebcam();
  video.classList.toggle("unseen", view === "skeleton");
  const picture = view === "skeleton" ? null : view;
  preview.watch(state === "streaming" && !usesWebcam() ? { source, picture } : null);
  stage.fit(video.srcObject && video.videoWidth ? { width: video.videoWidth, height: video.videoHeight } : null);
  offerPerformances(isSynthetic());
  hasSeenHand = false;
  showHints();
}

/** Shows the views that the source has, and returns the one in use. */
function chooseView(offered) {
  const radios = [...$("#views").elements];
  $("#views").hidden = !offered;
  if (!offered) return null;
  for (const radio of radios) radio.parentElement.hidden = !offered.includes(radio.value);
  const radio = radios.find(({ checked, value }) => checked && offered.includes(value)) ?? radios[0];
  radio.checked = true;
  return radio.value;
}

function showHints() {
  const { state, message } = status();
  const isLive = state === "streaming" || stage.hands.length > 0;
  const nudge = isLive && !isSynthetic() ? nudgeFor(stage.hands, hasSeenHand) : "";
  say($("#nudge"), (isLive && performance.now() < faultUntil && webcam.fault) || nudge);
  $("#nudge").hidden = !$("#nudge").textContent;
  $("#hint").hidden = isLive;
  if (isLive) return;
  const fault = !outage && webcam.fault;
  say($("#hint strong"), headlineOf(fault ? "failed" : state));
  say($("#hint span"), fault || message);
  $("#hint button").hidden = Boolean(outage) || usesWebcam();
}

$("#webcam").onclick = $("#hint button").onclick = () => (usesWebcam() ? webcam.stop() : webcam.start());
$("#views").onchange = picker.onchange = video.onresize = refresh;

offerTeaching((name) => {
  const examples = lesson.record(name);
  const hasPerformer = !isSynthetic() && (status().state === "streaming" || stage.hands.length > 0);
  if (!hasPerformer && !usesWebcam()) webcam.start();
  return examples;
});

handcue.subscribe(
  {
    types: TYPES,
    // A page that has stalled for a moment should still list what it missed.
    maxAgeS: 10,
    onError({ message }) {
      outage = { state: "refused", message };
      refresh();
    },
  },
  route,
);
