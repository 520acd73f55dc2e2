"""Measures handcue against its speed targets, and exits with 1 if one is missed. Needs HANDCUE_DATA.

Each module in rows/ has `measure(bench)`, which yields `Result`s. A new module needs no registering.
"""

import argparse
import importlib
import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from tests.benchmarks.measuring import Bench

ROWS = sorted(path.stem for path in Path(__file__).with_name("rows").glob("[a-z]*.py"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"any of {', '.join(ROWS)}; by default all")
    parser.add_argument("--long", action="store_true", help="full length, such as an hour of frames")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"there is no row {unknown.pop()!r}: choose from {', '.join(ROWS)}")
    data = Path(os.environ.get("HANDCUE_DATA", ""))
    if not (data / "video").is_dir():
        sys.exit("set HANDCUE_DATA to the folder of real data")
    missed = False
    for name in options.rows or ROWS:
        row = importlib.import_module(f"tests.benchmarks.rows.{name}")
        print(f"{name}: {row.__doc__.splitlines()[0]}", flush=True)
        for result in row.measure(Bench(data.resolve(), options.long)):
            print(result, flush=True)
            missed |= result.missed
    sys.exit(missed)


if __name__ == "__main__":
    main()
