"""Everything that decides what a set of networks learns."""

import hashlib
import json
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel

from handcue.errors import HandcueError
from handcue.recognition.bundle import read_manifest
from handcue.recognition.manifest import Label
from handcue_training.datasets.cache import load_takes
from handcue_training.datasets.split import split
from handcue_training.datasets.take import Take
from handcue_training.recipe import MemberSpec, Recipe

_LAST_RUN = "run.json"


class _Stored(BaseModel):
    recipe: Recipe
    labels: tuple[Label, ...]
    fold: str
    seed: int
    init: Path | None


@dataclass(frozen=True)
class Run:
    work: Path
    takes: list[Take]
    recipe: Recipe
    labels: tuple[Label, ...]
    fold: str
    seed: int
    init: Path | None = None
    """A bundle whose weights the networks start from."""

    @classmethod
    def last(cls, work: Path) -> Run:
        """The one that was last saved in this folder."""
        try:
            stored = _Stored.model_validate_json((work / _LAST_RUN).read_bytes())
        except (OSError, ValueError) as error:
            raise HandcueError(
                f"{work} has no readable training run: run `handcue-train fit --work {work}` first"
            ) from error
        return cls(work, load_takes(work), **dict(stored))

    def save(self) -> None:
        stored = _Stored.model_validate(self, from_attributes=True)
        (self.work / _LAST_RUN).write_text(stored.model_dump_json(indent=1), "utf-8")

    @cached_property
    def training(self) -> list[Take]:
        return split(self.takes, self.fold)[0]

    @cached_property
    def judged(self) -> list[Take]:
        return split(self.takes, self.fold)[1]

    def takes_for(self, name: str) -> list[Take]:
        spec = self.recipe.networks[name]
        mixed = [take for take in self.training if take.kind in spec.mix]
        complete = [take for take in mixed if set(spec.signals) <= take.trace.keys()]
        if not (isinstance(spec, MemberSpec) and spec.abstains):
            return complete
        # A take can be foreign to it by the one signal that its features read.
        foreign = [take for take in mixed if take.kind != "sequence" and spec.signals[0] in take.trace]
        own = [take for take in complete if take.kind == "sequence"]
        return own + foreign if own else []

    @property
    def networks(self) -> list[str]:
        """Those of the recipe whose signals the data has."""
        return [name for name in self.recipe.networks if self.takes_for(name)]

    def checkpoint(self, name: str) -> Path:
        """Named by all that goes into the network, so that folds share one that they would train alike."""
        inputs = [
            self.recipe.networks[name].model_dump(exclude={"clip_weight", "live_weight"}),
            [label.name for label in self.labels],
            self.seed,
            self.init and read_manifest(self.init).spotter.sha256,
            [fingerprint(take) for take in self.takes_for(name)],
        ]
        return self.work / f"{name}-{digest(inputs)}.pt"


def fingerprint(take: Take) -> tuple[str, str, int]:
    return take.name, repr(take.annotations), zlib.crc32(take.trace["image"].values.tobytes())


def digest(inputs: object) -> str:
    """A short name for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:12]
