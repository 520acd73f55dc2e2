"""What a part segmenter is trained to do."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from handcue.hand.crop import CROP_PX, Crop
from handcue.hand.regions import Mask
from handcue_training.batches.augmentation import as_stereo
from handcue_training.datasets.take import Take
from handcue_training.recipe import PartsSpec
from handcue_training.segmentation.examples import Examples, rendered, skeleton_labelled, warp_each

_MOST_EXAMPLES = 24_000
_EPSILON = 1e-3
_ROWS, _COLUMNS = np.mgrid[:CROP_PX, :CROP_PX] / CROP_PX - 0.5


def soft_dice_loss(probabilities: Tensor, masks: Tensor) -> Tensor:
    """MLF-LSTM eq. 42, for (batch, regions, rows, columns). Each region's sums run over the whole batch."""
    truth = torch.zeros_like(probabilities).scatter_(1, masks.long()[:, None], 1)
    overlap, total = (truth * probabilities).sum((0, 2, 3)), (truth + probabilities**2).sum((0, 2, 3))
    return 1 - ((2 * overlap + _EPSILON) / (total + _EPSILON)).mean()


def parts_objective(
    net: nn.Module, takes: Sequence[Take], spec: PartsSpec, rng: Generator, device: torch.device
) -> Callable[[Generator], Tensor]:
    """For a bundle's segmenter, which must cope with either hand, stereo depth and a body behind."""
    kinds = {kind: found for kind in spec.mix if (found := [take for take in takes if take.kind == kind])}
    per_share = min(spec.steps * spec.batch, _MOST_EXAMPLES) / sum(spec.mix[kind] for kind in kinds)
    pools = []
    for kind, found in kinds.items():
        half = int(per_share * spec.mix[kind] / 2) + 1
        pools += [rendered(found, half, rng), skeleton_labelled(found, half, rng, arm_share=0.6)]
    examples = Examples.joined(pools)

    def loss_of(rng: Generator) -> Tensor:
        varied = _as_a_camera(*examples.draw(spec.batch, rng), rng, spec.augmentation)
        crops, masks = (torch.as_tensor(each, device=device) for each in varied)
        log_p = net(crops).float().log_softmax(1)
        return soft_dice_loss(log_p.exp(), masks) + 2 * functional.nll_loss(log_p, masks.long())

    return loss_of


def _as_a_camera(crops: Crop, masks: Mask, rng: Generator, strength: float) -> tuple[Crop, Mask]:
    crops, masks = warp_each(crops, masks, rng, 25 * strength, 0.06 * strength, 0.15 * strength)
    for crop, mask in zip(crops, masks, strict=True):
        if rng.random() < 0.4:
            crop[:], mask[:] = crop[:, ::-1], mask[:, ::-1]
        if rng.random() < 0.45 * strength:
            crop[:] = as_stereo(crop[None], rng)[0]
            swollen = cv2.dilate(mask, np.ones((3, 3), np.uint8))
            mask[:] = np.where(mask > 0, mask, swollen) * (crop > 0)
        if rng.random() < 0.15 * strength:
            slope = rng.uniform(-90, 90, 2)
            body = rng.uniform(-10, 50) + slope[0] * _ROWS + slope[1] * _COLUMNS
            crop[:] = np.where(crop > 0, crop, body.clip(0, 70))
    return crops, masks
