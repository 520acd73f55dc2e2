"""CPU time and peak memory of each reader, on a usual input and a tenfold one. Needs HANDCUE_DATA."""

import json
import os
import shutil
import tempfile
import time
import tracemalloc
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np

from handcue.sources.decoder import Decoder
from handcue.sources.files import ReadOptions, read_frames
from handcue.sources.messages import FrameMessage, Header, parse

DATA = Path(os.environ["HANDCUE_DATA"])
SEQUENCE = DATA / "shrec17/gesture_7/finger_2/subject_1/essai_1"


def read(path):
    return sum(1 for _ in read_frames(path, ReadOptions("dhg")))


def stream(header, *lines):
    decoder = Decoder(parse(Header, header))
    return sum(1 for line in lines if decoder.decode(parse(FrameMessage, line)))


def readers(folder, count):
    """Each is of `count` frames, but sequences, of a tenth of that."""
    header, *lines = (DATA / "streams/cued/person_1/take_1.jsonl").read_text().splitlines()
    seen = cycle(frame for frame in map(json.loads, lines) if len(frame["hands"]) == 1)
    lines = [header, *(json.dumps({**next(seen), "t": number / 30}) for number in range(count))]
    (folder / "take.jsonl").write_text("\n".join(lines))
    rows = np.resize(np.loadtxt(SEQUENCE / "skeletons_world.txt"), (count, 66))
    np.savetxt(folder / "table.csv", rows, "%.5f", ",")
    np.save(folder / "array.npy", rows)
    (folder / "sequence").mkdir()
    np.savetxt(folder / "sequence/skeletons_world.txt", rows[[0] * (count // 10)], "%.5f")
    for number in range(count // 10):
        shutil.copy(SEQUENCE / "0_depth.png", folder / f"sequence/{number}_depth.png")
    shutil.make_archive(folder / "sequence", "zip", folder / "sequence")
    names = "take.jsonl", "table.csv", "array.npy", "sequence", "sequence.zip"
    return {"stream": partial(stream, *lines)} | {name: partial(read, folder / name) for name in names}


def measure(reader):
    tracemalloc.start()
    frames, peak = reader(), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    began = time.thread_time()
    reader()
    return (
        f"{frames:6} frames {(time.thread_time() - began) / frames * 1e6:7.1f} us each {peak / 1e6:6.1f} MB"
    )


if __name__ == "__main__":
    for count in 500, 5000:
        with tempfile.TemporaryDirectory() as folder:
            for name, reader in readers(Path(folder), count).items():
                print(f"{name:13}{measure(reader)}")
