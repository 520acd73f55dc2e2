"""From a recipe's entry to its network."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import nn

from handcue.hand.crop import CROP_PX
from handcue.hand.skeleton import JOINT_COUNT
from handcue.recognition.features import WINDOW_FRAMES, Window, member_inputs
from handcue_training.networks.conv_attention import ConvAttention
from handcue_training.networks.depth_shape import DepthShape
from handcue_training.networks.mlf_lstm import MlfLstm
from handcue_training.networks.spotter import SpotterNet
from handcue_training.networks.unet import PartsNet
from handcue_training.recipe import MemberSpec, PartsSpec, SpotterSpec

_SEQUENCES = {"mlf_lstm": MlfLstm, "conv_attention": ConvAttention}


def build(spec: SpotterSpec | MemberSpec | PartsSpec, labels: int) -> nn.Module:
    if isinstance(spec, PartsSpec):
        return PartsNet(spec.width)
    if isinstance(spec, SpotterSpec):
        return SpotterNet(labels, spec.width, spec.dilations, spec.dropout, spec.branches)
    sequence = partial(_SEQUENCES[spec.network], labels=labels, width=spec.width, dropout=spec.dropout)
    inputs = random_inputs(spec, 1)["features"].shape[-1]
    return DepthShape(inputs, spec.width, sequence) if "depth" in spec.signals else sequence(inputs)


def random_inputs(spec: MemberSpec, batch: int) -> dict[str, NDArray[Any]]:
    rng = np.random.default_rng(batch)
    joints = rng.standard_normal((batch, WINDOW_FRAMES, JOINT_COUNT, 3), np.float32)
    crops = rng.integers(256, size=(batch, WINDOW_FRAMES, CROP_PX, CROP_PX), dtype=np.uint8)
    window = Window(np.ones(batch, np.float32), {"image": joints, "metric": joints, "depth": crops})
    return member_inputs(window, spec.features, spec.signals)
