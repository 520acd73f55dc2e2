"""Turns a failure that the user can cure into one line and a non-zero exit."""

import sys

import typer

from handcue.errors import HandcueError


def printable(text: object) -> str:
    """One line, with any control character spelled out, so that a file name cannot drive the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def complain(problem: object) -> None:
    typer.echo(f"{typer.style('error:', fg='red', bold=True)} {printable(problem)}", err=True)


def run(app: typer.Typer) -> None:
    try:
        sys.exit(app(standalone_mode=False))
    except typer.TyperException as error:
        complain(f"{' '.join(error.format_message().split())} Add --help for the usage.")
        sys.exit(error.exit_code)
    except (HandcueError, OSError) as error:
        complain(error)
        sys.exit(1)
