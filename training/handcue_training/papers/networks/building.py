"""From a preset's entry to its network."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from handcue.errors import HandcueError
from handcue.hand.crop import CROP_PX
from handcue.recognition.papers.alignment import REFERENCE
from handcue.recognition.papers.streams import STREAMS
from handcue_training.papers.networks.backbones import Backbone, MobileNetV2, SeResNext50, Vgg16
from handcue_training.papers.networks.classifiers import (
    Classifier,
    EachFrame,
    EarlyFusion,
    JointFineTuning,
    through,
)
from handcue_training.papers.networks.in_frame import InFrame
from handcue_training.papers.networks.pointnet import PointNet
from handcue_training.papers.networks.segmenters import SegNet, UNet
from handcue_training.papers.networks.sequences import Entry, MultiLevelLstm, StackedLstm, start_as_keras
from handcue_training.papers.preset import ClassifierSpec, Preset, SegmenterSpec


def build_segmenter(spec: SegmenterSpec) -> UNet | SegNet:
    if spec.network == "segnet":
        return SegNet(Vgg16(spec.width, spec.blocks), spec.side, spec.grid)
    residual = MobileNetV2 if spec.backbone == "mobilenet_v2" else SeResNext50
    backbone = Vgg16(spec.width) if spec.backbone == "vgg16" else residual(spec.width, spec.most_repeats)
    return UNet(backbone, spec.side, spec.grid, spec.middle, spec.decoder)


def load_pretrained(backbone: Backbone, source: str) -> None:
    from huggingface_hub import hf_hub_download
    from safetensors import SafetensorError
    from safetensors.torch import load_file

    try:
        weights = load_file(
            source if Path(source).is_file() else hf_hub_download(source, "model.safetensors")
        )
        backbone.load_state_dict({name: weights[name] for name in backbone.state_dict()})
    except (OSError, ValueError, KeyError, RuntimeError, SafetensorError) as error:
        raise HandcueError(
            f"cannot load the pretrained weights {source} ({type(error).__name__}): in the preset, give"
            " the path of this backbone's model.safetensors from timm, or leave `pretrained` out"
        ) from error


def build_network(preset: Preset, name: str) -> Classifier | EarlyFusion:
    members = [_classifier(preset, spec) for spec in preset.classifiers_in(name)]
    if not (fusion := preset.fusions.get(name)):
        return members[0]
    if fusion.joint_share:
        return JointFineTuning(members, fusion.dense, fusion.dropout, fusion.joint_share)
    return EarlyFusion(members, fusion.dense, fusion.dropout)


def _classifier(preset: Preset, spec: ClassifierSpec) -> Classifier:
    fronts = {name: _front(preset, spec, name) for name in spec.inputs}
    first, *others = (_size(front, name, spec) for name, front in fronts.items())
    features, narrow = first + sum(others), (spec.projection or first) + sum(others)
    sequence = (
        MultiLevelLstm(narrow, spec.width, spec.dropout, spec.conv1d, spec.conv2d)
        if spec.sequence == "mlf_lstm"
        else StackedLstm(narrow, spec.width, spec.dropout, 2 if spec.sequence == "two_lstms" else 1)
    )
    start_as_keras(sequence)
    layers = nn.Sequential(Entry(first, spec.projection, spec.input_dropout), sequence)
    return Classifier(fronts, features, layers, sequence.size, spec.dense, spec.dropout)


def _front(preset: Preset, spec: ClassifierSpec, stream: str) -> nn.Module:
    if spec.segmenter and STREAMS[stream].signal == "depth":
        encoder = build_segmenter(preset.segmenters[spec.segmenter]).encoder.requires_grad_(spec.tune_encoder)
        return InFrame(encoder, spec.centres, spec.warp) if spec.in_frame else EachFrame(encoder)
    return EachFrame(PointNet(spec.point_net, spec.t_nets)) if spec.point_net else nn.Flatten(2)


def _size(front: nn.Module, name: str, spec: ClassifierSpec) -> int:
    clips: dict[str, NDArray[Any]] = {
        "depth": np.zeros((1, 1, CROP_PX, CROP_PX), np.uint8),
        "metric": REFERENCE[None, None],
    }
    inputs = {
        each: torch.as_tensor(STREAMS[each].compute(clips[STREAMS[each].signal])) for each in spec.strides
    }
    with torch.no_grad():
        size = through(front.eval(), name, inputs).shape[-1]
    front.train()
    return int(size)
