import pytest
import torch

from handcue_training.muon import Muon


@pytest.mark.parametrize("bfloat16", [False, True])
def test_it_takes_the_steps_of_pytorchs_own(bfloat16):
    torch.manual_seed(0)
    shapes = [(16, 48), (16, 48), (48, 16), (16, 16)]
    ours, theirs = ([torch.nn.Parameter(torch.ones(shape)) for shape in shapes] for _ in range(2))
    optimisers = Muon(ours, 0.4), torch.optim.Muon(theirs, weight_decay=0.4, adjust_lr_fn="match_rms_adamw")
    for _ in range(4):
        for one, other in zip(ours, theirs, strict=True):
            one.grad = other.grad = torch.randn(one.shape)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = 0.1
            with torch.autocast("cpu", enabled=bfloat16):
                optimiser.step()
    for one, other in zip(ours, theirs, strict=True):
        assert (one - other).norm() < 0.05 * (other - other.mean()).norm()
