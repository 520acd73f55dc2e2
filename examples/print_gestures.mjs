// Prints each gesture. Copy it to a folder of your own, and run there:
//   npm install path/to/handcue/clients/js && node print_gestures.mjs [URL]
import { Handcue } from "handcue";

const handcue = new Handcue(process.argv[2]);
handcue.onGesture(({ label, hand }) => console.log(`${label} with the ${hand} hand`));
