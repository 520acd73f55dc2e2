"""Real hands, for as long as a row needs them."""

import json
from itertools import cycle, islice

FPS = 30
TAKE = "streams/cued/person_1/take_2.jsonl"


def lines(data, seconds, start_s=10):
    """A header, and then a cued take's frames from this time on, round and round, stamped at 30 fps."""
    header, *frames = (data / TAKE).read_text().splitlines()
    chosen = islice(cycle(frames), round(start_s * FPS), round((start_s + seconds) * FPS))
    return [header, *(json.dumps(json.loads(line) | {"t": n / FPS}) for n, line in enumerate(chosen))]


def write(path, data, seconds):
    path.write_text("\n".join(lines(data, seconds)))
    return path
