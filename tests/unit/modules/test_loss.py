import pytest
import torch
from fairseq.criterions.label_smoothed_cross_entropy import label_smoothed_nll_loss

from fairseq_ext.modules.loss import output_loss


@pytest.mark.parametrize("smoothing", [0.0, 0.1])
@pytest.mark.parametrize(("bf16", "tolerance"), [(False, 1e-5), (True, 2e-2)])
def test_equals_fairseqs_loss_in_values_and_gradients(smoothing, bf16, tolerance):
    torch.manual_seed(0)
    features = torch.randn(320, 8, requires_grad=True)
    weight = torch.randn(9000, 8, requires_grad=True)  # large enough for several chunks
    targets = torch.randint(9000, (300,))
    with torch.autocast("cpu", enabled=bf16):
        ours = output_loss(features, weight, targets, smoothing)
    logits = features[:300].double() @ weight.double().T  # in fp32 the oracle is the less exact
    theirs = label_smoothed_nll_loss(logits.log_softmax(1), targets, smoothing)
    results = [(*r, *torch.autograd.grad(2 * r[0], [features, weight])) for r in (ours, theirs)]
    for found, expected in zip(*results, strict=True):
        assert (found - expected).norm() <= tolerance * expected.norm()
