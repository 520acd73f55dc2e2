// The panel that teaches gestures and manages them. Names are only ever set as text.

import { $, element, flash, fromTemplate, pickFile } from "./dom.js";
import { handcue } from "./service.js";

const [form, list, notices] = [$("#teaching form"), $("#taught"), $("#notices")];
let known = { labels: [], taught: [], problems: [] };
let latest;

/** `record` is given a name, and resolves to examples or to null. */
export function offerTeaching(record) {
  async function teach(name, overwrite) {
    notify();
    form.inert = true;
    const examples = await record(name);
    form.inert = false;
    form.gesture.focus({ preventScroll: true });
    if (examples) await attempt(() => save(name, examples, overwrite));
  }

  async function save(name, examples, overwrite) {
    const { kind, warnings } = await handcue.teach(name, examples, { overwrite });
    const again = element("button", { textContent: "Teach it again", onclick: () => teach(name, true) });
    form.reset();
    notify(
      notice("good", `Learnt ${name} as a ${kind}. Try it now.`),
      ...warnings.map(({ message }) => notice("warning", message)),
      ...(warnings.length ? [again] : []),
    );
  }

  form.onsubmit = (event) => {
    event.preventDefault();
    const name = form.gesture.value.trim();
    const isSame = (other) => other.toLowerCase() === name.toLowerCase();
    const isTaught = known.taught.some((taught) => isSame(taught.name));
    // Before three performances are wasted on it.
    if (!isTaught && known.labels.some(isSame)) notify(notice("fault", `${name} is built in: choose another name.`));
    else if (!isTaught || confirm(`Replace ${name} with new examples?`)) teach(name, isTaught);
  };
}

export async function listTaught() {
  const asked = (latest = handcue.listGestures().catch(() => null));
  const answer = await asked;
  if (!answer || asked !== latest) return;
  const isNews = JSON.stringify(answer) !== JSON.stringify(known);
  known = answer;
  if (!isNews) return;
  const skipped = known.problems.map((problem) => element("li", { className: "warning", textContent: problem }));
  list.replaceChildren(...known.taught.map(entryFor), ...skipped);
  $("#export").hidden = !known.taught.length;
}

export function highlightTaught({ label }) {
  flash([...list.children].find((entry) => entry.dataset.name === label));
}

function entryFor({ name, kind }) {
  const entry = fromTemplate("taught-entry");
  const [input, button] = [$("input", entry), $("button", entry)];
  entry.dataset.name = input.defaultValue = name;
  input.ariaLabel = `Name of ${name}`;
  button.ariaLabel = `Delete ${name}`;
  $("span", entry).textContent = kind;
  input.onchange = () =>
    attempt(async () => {
      const renamed = await handcue.renameGesture(name, input.value).finally(() => (input.value = name));
      done(`Renamed ${name} to ${renamed.name}.`);
    });
  button.onclick = () =>
    confirm(`Delete ${name}?`) && attempt(() => handcue.deleteGesture(name).then(() => done(`Deleted ${name}.`)));
  return entry;
}

/** The entry that had the focus is about to be replaced. */
function done(text) {
  notify(notice("good", text));
  form.gesture.focus({ preventScroll: true });
}

async function attempt(change) {
  await change().catch((error) => notify(notice("fault", error.message)));
  await listTaught();
}

function notice(className, textContent) {
  return element("p", { className, textContent });
}

function notify(...parts) {
  notices.replaceChildren(...parts);
  parts.at(-1)?.scrollIntoView({ block: "nearest" });
}

$("#import").onclick = () =>
  pickFile((file) =>
    attempt(async () => {
      const added = await handcue.importGestures(file);
      notify(notice("good", `Imported ${added.map(({ name }) => name).join(", ") || "nothing"}.`));
    }),
  );
