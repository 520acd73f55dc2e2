import { Handcue } from "../handcue.js";

// With a token, the cookie that came with the page stands in for it.
export const handcue = new Handcue(new URL("..", import.meta.url));

/** For what only this page needs. Null if the service is away, or has no such thing. */
export function read(path) {
  return fetch(path)
    .then((answer) => (answer.ok ? answer.json() : null))
    .catch(() => null);
}
