// Classifies a file that is chosen, or dropped anywhere on the page.

import { $, pickFile } from "./dom.js";
import { describe, showBars } from "./events.js";
import { handcue } from "./service.js";

const [dialog, verdict, bars, options] = ["#file", "#verdict", "#file .bars", "#file-options"].map((id) => $(id));
let file;
let latest;

function open(chosen) {
  file = chosen;
  $("#file-name").textContent = file.name;
  if (!dialog.open) dialog.showModal();
  classify();
}

async function classify() {
  const given = Object.fromEntries([...new FormData(options)].filter(([, value]) => value));
  tell("…", "Reading it", "A video takes about as long as it plays.");
  const asked = (latest = handcue.classify(file, given).catch((error) => error));
  const answer = await asked;
  if (asked !== latest) return;
  if (answer instanceof Error) return tell("!", "It cannot be classified", answer.message);
  if (answer.gesture) describe(verdict, answer);
  else tell("–", "No gesture", `The nearest is ${answer.label}.`);
  showBars(bars, answer.probabilities, 5);
}

function tell(symbol, headline, detail) {
  [symbol, headline, detail].forEach((text, index) => (verdict.children[index].textContent = text));
  bars.replaceChildren();
}

const carriesFiles = (event) => event.dataTransfer.types.includes("Files");

$("#pick-file").onclick = () => pickFile(open);
options.onchange = classify;
options.onsubmit = (event) => event.preventDefault();
document.ondragover = (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  $("#dropping").hidden = false;
};
document.ondragleave = ({ relatedTarget }) => ($("#dropping").hidden ||= !relatedTarget);
document.ondrop = (event) => {
  $("#dropping").hidden = true;
  if (!carriesFiles(event)) return;
  event.preventDefault();
  if (event.dataTransfer.files.length) open(event.dataTransfer.files[0]);
};
