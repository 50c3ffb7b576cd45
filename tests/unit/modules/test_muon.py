import pytest
import torch

from fairseq_ext.modules.muon import Muon

SETTINGS = {"lr": 0.01, "weight_decay": 0.1}


def train(make_optimiser, shapes):
    torch.manual_seed(0)
    start = [torch.randn(shape) for shape in shapes]
    parameters = [each.clone().requires_grad_() for each in start]
    optimiser = make_optimiser(parameters)
    for _ in range(3):
        for parameter in parameters:
            parameter.grad = torch.randn_like(parameter)
        optimiser.step()
    return torch.cat([(p - s).flatten() for p, s in zip(parameters, start, strict=True)])


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_hidden_matrices_move_as_with_torchs_muon(dtype):
    shapes = [(16, 64), (64, 16), (16, 24)]
    ours = train(lambda p: Muon(p, [], dtype, momentum=0.95, **SETTINGS), shapes)
    theirs = train(
        lambda p: torch.optim.Muon(p, adjust_lr_fn="match_rms_adamw", **SETTINGS), shapes
    )
    assert (ours - theirs).norm() < 0.05 * theirs.norm()


def test_the_rest_moves_as_with_adamw():
    ours = train(lambda p: Muon([], p, torch.float32, momentum=0.95, **SETTINGS), [(9, 4)])
    theirs = train(lambda p: torch.optim.AdamW(p, betas=(0.9, 0.98), **SETTINGS), [(9, 4)])
    torch.testing.assert_close(ours, theirs)
