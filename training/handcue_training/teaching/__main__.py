"""`python -m handcue_training.teaching fit|evaluate`, on the data that `handcue-train prepare` wrote."""

import json
from pathlib import Path
from typing import Annotated

import typer

from handcue.cli.errors import run
from handcue.recognition.bundle import Bundle
from handcue.teaching import embedding
from handcue_training.datasets.cache import load_takes
from handcue_training.teaching import evaluation
from handcue_training.teaching.trials import Part

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
Work = Annotated[Path, typer.Argument(help="The folder that `handcue-train prepare` filled.")]


@app.command()
def fit(
    work: Work, out: Path | None = None, steps: Annotated[int, typer.Option(min=100)] = 8000, seed: int = 0
) -> None:
    """Train the embedding. By default it replaces the one in the package."""
    from handcue_training.teaching import fitting
    from handcue_training.teaching.episodes import Episodes

    out, takes = out or Path(embedding.__file__).with_name(embedding.WEIGHTS), load_takes(work)
    fitting.save(fitting.fit(Episodes(takes), steps, seed, typer.echo), takes, out)


@app.command()
def evaluate(work: Work, part: Part = "development", model: Path | None = None, draws: int = 2) -> None:
    """Print the counts behind docs/teaching.md as JSON. Each draw picks other examples."""
    bundle, takes = Bundle.load(model, "cpu"), load_takes(work)
    report = evaluation.evaluate(bundle, takes, part, draws)
    typer.echo(json.dumps(report | {"stock": evaluation.evaluate_stock(bundle, takes, part)}, indent=1))


if __name__ == "__main__":
    run(app)
