"""Training the networks of a preset on one fold. Whatever is finished is found again by its file's name."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor, nn

from handcue.compute import Device
from handcue.hand.crop import Crop
from handcue.hand.skeleton import Floats
from handcue.hand.trace import Series
from handcue.recognition.papers.streams import STREAMS
from handcue_training.datasets.take import Take
from handcue_training.fitting import Job, Objective, result_of, torch_device, train
from handcue_training.papers.clips import Clips, depth_of, normalised_depth
from handcue_training.papers.networks.building import build_network, build_segmenter, load_pretrained
from handcue_training.papers.preset import Preset, Trained
from handcue_training.papers.protocol import Fold
from handcue_training.run import digest, fingerprint
from handcue_training.schedules import AdamThenSgd
from handcue_training.segmentation.examples import Examples, rendered, skeleton_labelled, warp_each
from handcue_training.segmentation.objective import soft_dice_loss

# MLF-LSTM 6.1.1 varies each by 10%, which for the turn is taken as of a half turn.
_PART_WARP = (18, 0.1, 0.1)
_CLIPS_AT_ONCE, _CROPS_AT_ONCE = 16, 256


@dataclass(frozen=True, eq=False)
class Study:
    work: Path
    preset: Preset
    fold: Fold
    seed: int = 0
    device: Device = "auto"
    part_labels: tuple[Examples, Examples] | None = None
    """A labelled folder's crops to train and to score the segmenters on, in place of the fold's."""

    def segmenter(self, name: str) -> Any:
        return self._trained(self._segmenter_job(name))

    def network(self, name: str) -> Any:
        return self._trained(self._network_job(name))

    def identity(self, name: str) -> str:
        """Changes with anything that goes into this segmenter, classifier or fusion."""
        return (self._segmenter_job if name in self.preset.segmenters else self._network_job)(name).path.stem

    def probabilities(self, name: str) -> Floats:
        """(test clips, 28)."""

        def predict() -> Floats:
            device = torch_device(self.device)
            net = self.network(name).to(device)
            clips, count = self.clips(name, self.fold.test), len(self.fold.test)
            batches = (
                clips.inputs(range(count)[i : i + _CLIPS_AT_ONCE]) for i in range(0, count, _CLIPS_AT_ONCE)
            )
            with torch.no_grad():
                answers = [net(_tensors(batch, device)).softmax(1).cpu().numpy() for batch in batches]
            return np.concatenate(answers)

        return _kept(self.work / f"{self.identity(name)}-on-{_of_takes(self.fold.test)}.npy", predict)

    def over_crops(self, net: nn.Module, crops: Crop, then: Callable[[Tensor], Tensor]) -> NDArray[Any]:
        device = torch_device(self.device)
        net.to(device)
        with torch.no_grad():
            answers = [
                then(net(part.to(device))).cpu()
                for part in torch.split(torch.as_tensor(crops), _CROPS_AT_ONCE)
            ]
        return torch.cat(answers).numpy()

    def clips(self, name: str, takes: Sequence[Take]) -> Clips:
        specs = self.preset.classifiers_in(name)
        depth: dict[str, list[Series]] = {}
        warps: dict[str, tuple[float, float, float]] = {}
        for spec in specs:
            if spec.segmenter:
                stream = self.preset.segmenters[spec.segmenter].normalisation
                if spec.tune_encoder:
                    depth[stream] = [normalised_depth(take, stream) for take in takes]
                    warps |= {} if spec.in_frame else {stream: spec.warp}
                else:
                    depth[stream] = self._frozen_features(spec.segmenter, takes)
        return Clips(
            takes, self.preset.strides_in(name), depth, warps, max(spec.vary_joints for spec in specs)
        )

    def _frozen_features(self, segmenter: str, takes: Sequence[Take]) -> list[Series]:
        """Kept by subject, since every fold is made of whole subjects."""
        stream = self.preset.segmenters[segmenter].normalisation

        def encode(own: list[Take]) -> NDArray[Any]:
            crops = np.concatenate([normalised_depth(take, stream).values for take in own])
            return self.over_crops(self.segmenter(segmenter).encoder, crops, Tensor.half)

        found: dict[Take, Series] = {}
        for person in dict.fromkeys(take.person for take in takes):
            own = [take for take in takes if take.person == person]
            path = self.work / f"{self.identity(segmenter)}-features-{_of_takes(own)}.npy"
            features = _kept(path, partial(encode, own)).astype(np.float32)
            times = [depth_of(take).t for take in own]
            rows = np.split(features, np.cumsum([len(t) for t in times])[:-1])
            found |= {take: Series(t, values) for take, t, values in zip(own, times, rows, strict=True)}
        return [found[take] for take in takes]

    def _segmenter_job(self, name: str) -> Job:
        spec = self.preset.segmenters[name]

        def objective(net: nn.Module, device: torch.device) -> Objective:
            examples = self.part_labels[0] if self.part_labels else self._made_examples(spec.examples)
            examples = examples.through(STREAMS[spec.normalisation].compute)

            def loss_of(rng: Generator) -> Tensor:
                varied = warp_each(*examples.draw(spec.batch, rng), rng, *_PART_WARP)
                crops, masks = (torch.as_tensor(each, device=device) for each in varied)
                return soft_dice_loss(net(crops).float().softmax(1), masks)

            return loss_of

        def start(net: Any) -> None:
            if spec.pretrained:
                load_pretrained(net.encoder.backbone, spec.pretrained)

        return self._job(name, spec, [self._parts_data], lambda: build_segmenter(spec), objective, start)

    def _made_examples(self, count: int) -> Examples:
        takes, rng = with_depth(self.fold.parts[0]), np.random.default_rng(self.seed)
        return Examples.joined([make(takes, count // 2 + 1, rng) for make in (rendered, skeleton_labelled)])

    def _network_job(self, name: str) -> Job:
        fusion = self.preset.fusions.get(name)
        spec = fusion or self.preset.classifiers[name]
        segmenter = None if fusion else self.preset.classifiers[name].segmenter
        earlier = None if fusion else self.preset.classifiers[name].start
        parents = fusion.members if fusion else list(filter(None, [earlier, segmenter]))

        def objective(net: Any, device: torch.device) -> Objective:
            clips = self.clips(name, self.fold.training)

            def loss_of(rng: Generator) -> Tensor:
                chosen = rng.integers(len(clips.classes), size=spec.batch)
                classes = torch.as_tensor(clips.classes[chosen], device=device)
                loss: Tensor = net.loss(_tensors(clips.inputs(chosen.tolist(), rng), device), classes)
                return loss

            return loss_of

        def start(net: Any) -> None:
            if earlier:
                own, trained = net.state_dict(), self.network(earlier).state_dict()
                fitting = {key for key in own.keys() & trained.keys() if own[key].shape == trained[key].shape}
                net.load_state_dict(own | {key: trained[key] for key in fitting})
            elif segmenter:
                front = net.fronts[self.preset.segmenters[segmenter].normalisation]
                front.encoder.load_state_dict(self.segmenter(segmenter).encoder.state_dict())
            elif fusion:
                for member, parent in zip(net.members, parents, strict=True):
                    member.load_state_dict(self.network(parent).state_dict())

        made_of = [self._training_data, *map(self.identity, parents)]
        return self._job(name, spec, made_of, lambda: build_network(self.preset, name), objective, start)

    def _job(
        self,
        name: str,
        spec: Trained,
        made_of: Sequence[object],
        build: Callable[[], nn.Module],
        objective: Callable[[nn.Module, torch.device], Objective],
        start: Callable[[nn.Module], None],
    ) -> Job:
        return Job(
            f"{name} ({self.fold.name})",
            self.work / f"{name}-{digest([spec.model_dump(), self.seed, made_of])}.pt",
            self.seed,
            sum(spec.steps),
            build,
            lambda net: AdamThenSgd(net, spec.steps, spec.adam_rate, spec.sgd_rates),
            objective,
            start,
        )

    def _trained(self, job: Job) -> nn.Module:
        train(job, self.device)
        net = result_of(job)
        assert net is not None
        return net

    @cached_property
    def _training_data(self) -> str:
        return _of_takes(self.fold.training)

    @cached_property
    def _parts_data(self) -> object:
        if self.part_labels:
            return [
                zlib.crc32(each.tobytes()) for each in (self.part_labels[0].crops, self.part_labels[0].masks)
            ]
        return _of_takes(self.fold.parts[0])


def with_depth(takes: Sequence[Take]) -> list[Take]:
    return [take for take in takes if "depth" in take.trace]


def _of_takes(takes: Sequence[Take]) -> str:
    crops = [zlib.crc32(take.trace["depth"].values.tobytes()) for take in with_depth(takes)]
    return digest([[fingerprint(take) for take in takes], crops])


def _tensors(inputs: dict[str, NDArray[Any]], device: torch.device) -> dict[str, Tensor]:
    return {name: torch.as_tensor(values, device=device) for name, values in inputs.items()}


def _kept(path: Path, compute: Callable[[], NDArray[Any]]) -> NDArray[Any]:
    if not path.exists():
        np.save(unfinished := path.with_suffix(".partial.npy"), compute())
        unfinished.replace(path)
    return np.asarray(np.load(path))
