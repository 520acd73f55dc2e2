"""`handcue-train`. PyTorch and Matplotlib are imported only by the commands that need them."""

import importlib.util
import json
import operator
from concurrent.futures import ProcessPoolExecutor
from itertools import permutations
from multiprocessing import get_context
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import track

from handcue.cli.errors import printable, run
from handcue.compute import Device
from handcue.errors import HandcueError, InputError
from handcue.recognition.bundle import Bundle, read_manifest, shipped_folder
from handcue.recognition.manifest import Manifest
from handcue_training.datasets.cache import load_takes, save_takes
from handcue_training.datasets.reading import find_takes
from handcue_training.datasets.split import ALL, DEVELOPMENT, split
from handcue_training.evaluation.conditions import CONDITIONS
from handcue_training.evaluation.report import clip_report, condition_report, run_streams, stream_report
from handcue_training.evaluation.tables import print_report
from handcue_training.labels import BUILT_IN, label_set, labels_in
from handcue_training.papers.preset import load_preset
from handcue_training.papers.protocol import find_protocol
from handcue_training.recipe import fine_tuning_recipe, load_recipe
from handcue_training.run import Run
from handcue_training.segmentation.folders import read_label_folder

app = typer.Typer(help="Train handcue's models.", add_completion=False, pretty_exceptions_enable=False)

Work = Annotated[Path, typer.Option(help="The folder of prepared data and checkpoints.")]
Seed = Annotated[int, typer.Option(min=0)]
RecipeFile = Annotated[Path | None, typer.Option(help="A TOML recipe, in place of the built-in one.")]
Out = Annotated[Path, typer.Argument(help="The folder to write the bundle to.")]
_WORK = Path("runs")
_PICTURES = (".png", ".jpg", ".svg", ".pdf")


@app.command()
def prepare(
    data: Annotated[list[Path], typer.Argument(exists=True, file_okay=False)], work: Work = _WORK
) -> None:
    """Read the DHG-14/28 trees, SHREC'17 trees and labelled recordings under these folders."""
    for inner, outer in permutations(data, 2):
        # A take that is read twice could be both trained on and scored.
        if inner.resolve().is_relative_to(outer.resolve()):
            raise InputError(f"{outer} already takes in {inner}: give each folder once")
    readers = [reader for root in data for reader in find_takes(root)]
    pool = ProcessPoolExecutor(mp_context=get_context("spawn"))
    try:
        takes = list(track(pool.map(operator.call, readers, chunksize=16), "reading", len(readers)))
    finally:
        pool.shutdown(cancel_futures=True)
    save_takes(work, takes)
    typer.echo(f"Prepared {len(takes)} takes in {printable(work)}.")


@app.command()
def fit(
    work: Work = _WORK,
    fold: Annotated[
        str, typer.Option(help="What to leave out: development, person_1, person_2, or all for nothing.")
    ] = DEVELOPMENT,
    init: Annotated[Path | None, typer.Option(help="Fine-tune this bundle: a folder, or `shipped`.")] = None,
    labels: Annotated[
        str | None, typer.Option(help="The gestures, with commas. Other labels are non-gestures.")
    ] = None,
    keep_labels: Annotated[bool, typer.Option(help="Keep the gestures of --init as well.")] = False,
    only: Annotated[list[str] | None, typer.Option(help="Train only this network.")] = None,
    steps: Annotated[
        int | None, typer.Option(min=1, help="For every network, in place of the recipe's.")
    ] = None,
    recipe: RecipeFile = None,
    seed: Seed = 0,
    device: Device = "auto",
) -> None:
    """Train the spotter and the members. Run it again to go on after an interruption."""
    _need("torch")
    from handcue_training import fitting

    takes = load_takes(work)
    init = init and (shipped_folder() if init == Path("shipped") else init.resolve())
    start = read_manifest(init) if init else None
    chosen = fine_tuning_recipe(start) if start and not recipe else load_recipe(recipe)
    chosen = chosen.with_each({"steps": steps} if steps else {})
    names = _label_names(labels, labels_in(takes), start, keep_labels)
    plan = Run(work, takes, chosen, label_set(names), fold, seed, init)
    if not plan.networks:
        raise InputError(
            f"the fold {fold} leaves no take with a hand to train on: add data, or use --fold {ALL}"
        )
    if unknown := set(only or ()) - set(plan.networks):
        raise InputError(
            f"there is no network {min(unknown)!r} to train: choose from {', '.join(plan.networks)}"
        )
    plan.save()
    typer.echo(printable(f"Labels: {', '.join(label.name for label in plan.labels)}"))
    typer.echo(f"Networks that the data has signals for: {', '.join(plan.networks)}")
    for name in only or plan.networks:
        fitting.fit(plan, name, device)


@app.command()
def export(out: Out, work: Work = _WORK) -> None:
    """Write the last `fit` as a bundle, checked against PyTorch and calibrated on the takes left out."""
    _need("torch")
    from handcue_training.shipping import finish

    plan = Run.last(work)
    finish(plan, out)
    if plan.fold != DEVELOPMENT or not plan.judged:
        typer.echo(
            f"Confidences are not calibrated: that needs --fold {DEVELOPMENT} and three takes of a label."
        )
    typer.echo(printable(f"Wrote {out}. Try: handcue serve --model {out}"))


@app.command()
def evaluate(
    model: Annotated[Path | None, typer.Option(help="A bundle, in place of the shipped one.")] = None,
    work: Work = _WORK,
    everything: Annotated[
        bool, typer.Option(help="Score every take: for data that the bundle has never seen.")
    ] = False,
    conditions: Annotated[
        bool, typer.Option(help="Also score at half the frame rate, tilted, and so on.")
    ] = False,
    plot: Annotated[
        Path | None, typer.Option(help="Draw the truth against the events to this picture.")
    ] = None,
    as_json: Annotated[Path | None, typer.Option("--json", help="Write the counts to this file.")] = None,
    device: Device = "cpu",
) -> None:
    """Score a bundle, as clips and as streams, on the takes that its fold left out."""
    if plot:
        _need("matplotlib")
        if plot.suffix.lower() not in _PICTURES:
            raise InputError(f"--plot: give a name that ends in {', '.join(_PICTURES)}")
    bundle, takes = Bundle.load(model, device), load_takes(work)
    takes = takes if everything else split(takes, bundle.manifest.training["fold"])[1]
    results = run_streams(bundle, takes)
    if not results:
        raise InputError(
            "the bundle's fold leaves out none of these takes: if it never saw them, add --everything"
        )
    report = {
        "clips": clip_report(bundle, takes),
        "streams": stream_report(results),
        "conditions": condition_report(bundle, takes, CONDITIONS if conditions else ()),
    }
    print_report(report)
    if as_json:
        as_json.write_text(json.dumps(report, indent=1), "utf-8")
    if plot:
        from handcue_training.evaluation.timeline import plot_timelines

        plot_timelines(results, plot)


@app.command()
def ship(
    out: Out, work: Work = _WORK, recipe: RecipeFile = None, seed: Seed = 0, device: Device = "auto"
) -> None:
    """Make the shipped bundle: train and score every fold, then train on everything. It resumes."""
    _need("torch")
    from handcue_training import shipping

    shipping.ship(
        Run(work, load_takes(work), load_recipe(recipe), label_set(BUILT_IN), ALL, seed), out, device
    )


@app.command()
def reproduce(
    work: Work = _WORK,
    preset: Annotated[
        str, typer.Option(help="Sizes and schedules: cpu, full (the papers', for a GPU), or a TOML file.")
    ] = "cpu",
    only: Annotated[list[str] | None, typer.Option(help="Run only this row or segmenter.")] = None,
    development: Annotated[
        bool, typer.Option(help="Score on the development subjects, for choosing designs.")
    ] = False,
    part_labels: Annotated[
        Path | None, typer.Option(help="Train the segmenters on the folder that this TOML file describes.")
    ] = None,
    seed: Seed = 0,
    device: Device = "auto",
) -> None:
    """Train the MLF-LSTM and HSFE papers' systems, and print their figures beside the papers'. It resumes."""
    _need("torch", "matplotlib", "huggingface_hub", "safetensors")
    from handcue_training.papers import reproduce as papers
    from handcue_training.papers.study import Study, with_depth
    from handcue_training.papers.tables import print_results

    sizes, protocol = load_preset(preset), find_protocol(load_takes(work), development)
    depth = all(with_depth(takes) for fold in protocol.folds for takes in fold.parts)
    segmenters, rows = papers.choose(sizes, only or (), depth)
    labelled = read_label_folder(part_labels) if part_labels else None
    typer.echo(printable(protocol.description))
    if not depth:
        typer.echo("The data has no depth images, so the rows that need them are left out.")
    networks = work / "reproduce" / "networks"
    networks.mkdir(parents=True, exist_ok=True)
    out = networks.with_name("development" if development else "results")
    studies = [Study(networks, sizes, fold, seed, device, labelled) for fold in protocol.folds]
    report = papers.reproduce(studies, segmenters, rows, out)
    settings = {"protocol": protocol.description, "seed": seed, "preset": sizes.model_dump()}
    (out / "report.json").write_text(json.dumps(settings | report), "utf-8")
    print_results(report, papers.tables_of(sizes))
    typer.echo("The papers' figures are for 1,960 sequences to train and 840 to score, as in SHREC'17.")
    typer.echo(
        printable(f"Wrote report.json, pictures and bundles. Try: handcue serve --model {out / 'ROW'}")
    )


def _label_names(listed: str | None, in_data: list[str], start: Manifest | None, keep: bool) -> list[str]:
    """Those of --labels; otherwise the data's own when fine-tuning, and the built-in ones when not."""
    if keep and not start:
        raise InputError("--keep-labels keeps the gestures of a bundle: add --init shipped, or --init FOLDER")
    asked = [name.strip() for name in (listed or "").split(",") if name.strip()]
    if absent := set(asked) - {*in_data, *BUILT_IN}:
        raise InputError(f"no take is labelled {min(absent)!r}: choose --labels from {', '.join(in_data)}")
    names = asked or (in_data if start else list(BUILT_IN))
    if not start and not set(names) & set(in_data):
        raise InputError("the data has none of the built-in gestures: give --init shipped, or --labels")
    kept = [label.name for label in start.labels] if start and keep else []
    if not kept + names:
        raise InputError(
            "the data labels no gesture: add rows to the NAME.labels.csv files and prepare again"
        )
    return kept + names


def _need(*modules: str) -> None:
    if missing := [module for module in modules if importlib.util.find_spec(module) is None]:
        raise HandcueError(f"{missing[0]} is not installed: in handcue's folder, run pip install '.[train]'")


def main() -> None:
    run(app)
