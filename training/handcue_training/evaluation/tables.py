"""A report as tables in the terminal."""

from collections.abc import Iterable
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from handcue.cli.errors import printable


def print_report(report: dict[str, Any]) -> None:
    print_table(
        ("Clips", "Label", "Label and fingers", "Commonest errors"),
        (
            (
                name,
                _rate(row["label_correct"], row["clips"]),
                _rate(row["fingers_too"], row["clips"]),
                ", ".join(f"{error} ({count})" for error, count in row["commonest_errors"].items()),
            )
            for name, row in report["clips"].items()
        ),
    )
    streams = report["streams"]
    groups = {
        "Data set": streams["data_sets"],
        "Person": streams["people"],
        "Condition": report["conditions"],
    }
    for title, rows in groups.items():
        print_table(
            (
                title,
                "Detected",
                "False per gesture",
                "False per minute",
                "When idle",
                "Quiet takes fired",
                "Delay",
            ),
            (
                (
                    name,
                    _rate(row["correct"], row["gestures"]),
                    _rate(row["false"], row["gestures"]),
                    _rate(row["false"], row["minutes"]),
                    _rate(row["idle_false"], row["idle_minutes"]),
                    _rate(row["quiet_takes_fired"], row["quiet_takes"]),
                    "" if row["median_delay_s"] is None else f"{row['median_delay_s']:.2f} s",
                )
                for name, row in rows.items()
            ),
        )
    for data_set, labels in streams["labels"].items():
        print_table(
            (f"Label in {data_set}", "Detected", "False events"),
            ((name, _rate(row["correct"], row["gestures"]), row["false"]) for name, row in labels.items()),
        )
    print_table(
        ("Confidence", "Mean", "Correct"),
        (
            (name, row["mean_confidence"], _rate(row["correct"], row["events"]))
            for name, row in streams["confidence"].items()
        ),
    )


def _rate(count: int | None, total: float) -> str:
    return f"{count / total:.3f} ({count}/{total})" if total and count is not None else ""


def print_table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD)
    for title in header:
        table.add_column(Text(printable(title)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    if table.row_count:
        Console().print(table)
