from collections import Counter

import pytest
import torch

from fairseq_ext.modules.sde import SpeltWords
from fairseq_ext.modules.shape import Shape, Words

SPELLINGS = ["</s>", "<null>", "ana", "nan", "qyz"]
WORDS = Words(2, SPELLINGS.__getitem__, lambda: {"ana": 2, "nan": 1})
TABLE = ["a", "n", "an", "na"]  # the most frequent; "ana" and "nan" do not fit


def build(words=WORDS, **changes):
    shape = Shape(embed_dim=6, sde_order=3, sde_ngrams=len(TABLE), **changes)
    return SpeltWords(shape, words, languages=3, scale=1.0).double()


def dense(encoding, word, language):
    """The paper's equations, for one word."""
    bag, spelling = torch.zeros(len(encoding.ngrams), dtype=torch.double), SPELLINGS[word]
    if word < WORDS.first:
        bag[word] = 1
    else:
        grams = Counter(spelling[i : i + n] for n in (1, 2, 3) for i in range(4 - n))
        for gram, count in grams.items():
            bag[3 + TABLE.index(gram) if gram in TABLE else 2] += count
    c = torch.tanh(bag @ encoding.ngrams)
    if encoding.specific is not None:
        c = torch.tanh(c @ encoding.matrices()[language])
    if encoding.latent is None:
        return c
    return torch.softmax(c @ encoding.latent.T, 0) @ encoding.latent + c


@pytest.mark.parametrize("latent", [0, 7])
@pytest.mark.parametrize("specific", ["none", "random", "identity"])
def test_equals_the_dense_equations_in_values_and_gradients(latent, specific):
    torch.manual_seed(0)
    module = build(sde_latent=latent, sde_specific=specific)
    ids, languages = torch.tensor([[3, 2, 0, 2, 4, 2, 1], [2, 0, 0, 2, 0, 0, 2]])
    for parameter in module.parameters():
        parameter.data.normal_(std=0.3)
    weights = torch.randn(len(ids), 6)
    expected = torch.stack(
        [dense(module.encoding, *each) for each in zip(ids, languages, strict=True)]
    )
    results = [
        (values, *torch.autograd.grad((values * weights).sum(), [*module.parameters()]))
        for values in (module(ids, languages), expected)
    ]
    torch.testing.assert_close(*results)


def test_the_ngrams_travel_with_the_weights():
    trained, ids = build(), torch.tensor([2, 3, 4])
    expected = trained(ids, 0 * ids)
    loaded = build(Words(2, SPELLINGS.__getitem__, dict))
    loaded.load_state_dict(trained.state_dict())
    assert torch.equal(loaded(ids, 0 * ids), expected)


def test_every_language_can_start_from_the_identity():
    matrices = build(sde_specific="identity").encoding.matrices()
    assert torch.equal(matrices, torch.eye(6).double().expand(3, 6, 6))
