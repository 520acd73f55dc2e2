// Makes one call with the JavaScript client, on a clock that is an hour fast, and prints the results.
import { readFileSync } from "node:fs";

import { Handcue } from "handcue";

const { url, token, call, file, files, label, options: given = {} } = JSON.parse(process.argv[2]);
const trueNow = Date.now;
Date.now = () => trueNow() + 3600e3;

const camelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const options = Object.fromEntries(Object.entries(given).map(([name, value]) => [camelCase(name), value]));
const show = (result) => console.log(JSON.stringify(result));
const onError = ({ message, retry }) => show({ failure: message, retry });

const handcue = new Handcue(url, { token });
const calls = {
  events: () => handcue.subscribe({ types: ["gesture"], ...options, onError }, show),
  gestures: () => handcue.onGesture({ ...options, onGap: show, onError }, show),
  hands: () => handcue.onHand(options, show),
  async stream() {
    const [header, ...frames] = readFileSync(file, "utf8").trim().split("\n");
    const stream = await handcue.stream(header, show, options);
    for (const frame of frames) stream.send(frame);
    await stream.end();
  },
  classify: async () => show(await handcue.classify(readFileSync(file), options)),
  spot: async () => (await handcue.spot(readFileSync(file, "utf8"), options)).forEach(show),
  async manage() {
    show(await handcue.teach("my circle", files.map((each) => readFileSync(each)), { kind: "movement" }));
    show(await handcue.renameGesture("my circle", "l'été 2.0"));
    const exported = await handcue.exportGestures(["l'été 2.0"]);
    await handcue.deleteGesture("l'été 2.0");
    show(await handcue.listGestures());
    (await handcue.importGestures(exported)).forEach(show);
    await handcue.tour(false);
  },
  perform: () => handcue.perform(label),
};
Promise.resolve(calls[call]()).catch(onError);
