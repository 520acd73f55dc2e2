"""The commands that teach gestures and manage them."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from handcue.cli.errors import printable
from handcue.cli.files import AsJson, Paths, open_library
from handcue.errors import InputError
from handcue.settings import InputOptions, ModelSettings, ZoneOptions
from handcue.sources.files import read_frames

if TYPE_CHECKING:
    from handcue.teaching.library import Library, Summary

Name = Annotated[str, typer.Argument(metavar="NAME", show_default=False)]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace what has that name already.")]
File = Annotated[Path, typer.Argument(metavar="FILE", readable=False, show_default=False)]


def teach(
    name: Name,
    paths: Paths,
    options: InputOptions,
    within: ZoneOptions,
    settings: ModelSettings,
    kind: Annotated[
        Literal["movement", "pose"] | None, typer.Option(help="By default the examples decide.")
    ] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Learn a new gesture from one example in each path. Give three."""
    reading = options.reading(settings.hand_models, within.zone(), settings.device)
    summary = _library(settings).teach(name, [read_frames(path, reading) for path in paths], kind, overwrite)
    _show(summary, as_json, "taught ")
    for advice in () if as_json else summary.warnings:
        typer.echo(f"warning: {printable(advice.message)}", err=True)


def list_(settings: ModelSettings, as_json: AsJson = False) -> None:
    """Show the taught gestures."""
    summaries = _library(settings).gestures()
    for summary in summaries:
        _show(summary, as_json)
    if not summaries and not as_json:
        typer.echo("nothing is taught: use `handcue teach NAME PATH...`")


def rename(
    name: Name, new_name: Annotated[str, typer.Argument(metavar="NEW_NAME")], settings: ModelSettings
) -> None:
    """Give a taught gesture another name."""
    _show(_library(settings).rename(name, new_name), False, "renamed to ")


def delete(name: Name, settings: ModelSettings) -> None:
    """Forget a taught gesture."""
    _library(settings).delete(name)
    typer.echo(printable(f"deleted {name}"))


def export(
    file: File,
    settings: ModelSettings,
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", show_default=False)] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write the named gestures, or all, to one file."""
    from handcue.teaching.store import write_whole

    if file.exists() and not (overwrite and file.is_file()):
        raise InputError(f"{file} exists: name a new file, or give --overwrite to replace a plain one")
    if not file.parent.is_dir():
        raise InputError(f"there is no folder {file.parent}: make it first")
    write_whole(file, _library(settings).export(names or ()))
    typer.echo(printable(f"exported to {file}"))


def import_(file: File, settings: ModelSettings, overwrite: Overwrite = False) -> None:
    """Add the gestures of an exported file."""
    from handcue.teaching.store import read_document

    try:
        summaries = _library(settings).import_(read_document(file), overwrite)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    for summary in summaries:
        _show(summary, False, "imported ")


MANAGING: dict[str, Callable[..., None]] = {
    "list": list_,
    "rename": rename,
    "delete": delete,
    "export": export,
    "import": import_,
}


def _library(settings: ModelSettings) -> Library:
    return open_library(settings.load_bundle())


def _show(summary: Summary, as_json: bool, done: str = "") -> None:
    examples = f"{summary.examples} example{'' if summary.examples == 1 else 's'}"
    words = printable(f"{done}{summary.name}: a {summary.kind}, from {examples}")
    typer.echo(json.dumps(asdict(summary)) if as_json else words)
