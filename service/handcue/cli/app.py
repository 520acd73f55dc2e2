"""The list of commands."""

from importlib.metadata import version
from typing import Annotated

import typer

from handcue.cli.doctor import doctor, fetch_models
from handcue.cli.files import classify, spot
from handcue.cli.options import with_options
from handcue.cli.record import record
from handcue.cli.service import demo, serve
from handcue.cli.teaching import MANAGING, teach

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (serve, demo, classify, spot, teach, record, doctor, fetch_models):
    app.command()(with_options(command))

gestures = typer.Typer(help="List, rename, delete, export and import taught gestures.", rich_markup_mode=None)
for name, managing in MANAGING.items():
    gestures.command(name)(with_options(managing))
app.add_typer(gestures, name="gestures")


@app.callback(invoke_without_command=True)
def handcue(
    context: typer.Context,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Real-time hand gesture recognition for Intel RealSense cameras."""
    if show_version or not context.invoked_subcommand:
        typer.echo(f"handcue {version('handcue')}" if show_version else context.get_help())
        raise typer.Exit
