// Type-checked and never run.
import { Handcue, recordingOf, type Gesture } from "handcue";

const handcue = new Handcue("http://localhost:8722", { token: "secret" });
handcue.onGesture("tap", ({ confidence }) => confidence.toFixed()).close();
handcue.onHand(({ pointer: [x, y], pinch }) => x + y + pinch);
handcue.subscribe({ types: ["gesture", "leave"], maxAgeS: Infinity }, (message) => {
  if (message.type === "gap") message.missed.toFixed();
  // @ts-expect-error Only a gesture has a label.
  message.label;
});
// @ts-expect-error There is no such hand.
handcue.onGesture({ hand: "middle" }, () => {});
handcue.teach("circle", [recordingOf([])], { kind: "pose" }).then(({ warnings }) => warnings[0]?.like);
// @ts-expect-error Examples come as a list.
handcue.teach("circle", new Blob([]));
export const found: Promise<Gesture[]> = handcue.spot(new Blob([]), { sensitivity: 0.7, size: "640x480" });
