export const $ = (selector, within = document) => within.querySelector(selector);

export function fromTemplate(id) {
  return document.getElementById(id).content.firstElementChild.cloneNode(true);
}

export function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

/** Writing the same text again would have a screen reader repeat it. */
export function say(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

export function flash(target) {
  target?.animate([{ backgroundColor: "#5eead455", offset: 0 }], 2200);
}

export function pickFile(onPick) {
  const input = element("input", { type: "file", onchange: () => onPick(input.files[0]) });
  input.click();
}

export const bytesOf = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
