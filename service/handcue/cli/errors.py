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
        problem = " ".join(error.format_message().split())
        complain(f"{problem}{'' if problem.endswith(('.', '?', ')')) else '.'} Add --help for the usage.")
        sys.exit(error.exit_code)
    except HandcueError as error:
        complain(error)
        sys.exit(1)
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}; check the path" if error.filename else error)
        sys.exit(1)
