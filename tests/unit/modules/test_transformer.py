import pytest
import torch

from fairseq_ext.models.presets import PRESETS
from fairseq_ext.modules.dropout import Dropout
from fairseq_ext.modules.network import History
from fairseq_ext.modules.packing import Packing
from fairseq_ext.modules.shape import Symbols, TransformerShape
from fairseq_ext.modules.transformer import LangTransformer
from fairseq_ext.text.vocabulary import PAD
from tests.networks import network, sentences

VARIANTS = [
    {},
    {"language_identity": "tag"},
    {"norm_position": "post", "positions": "learned", "tied_embeddings": "none"},
]
LANGUAGES = torch.tensor([[0, 1, 0], [2, 2, 1]])


def features(model, source, target, languages=LANGUAGES):
    packing = Packing(target != PAD)
    return packing.pad(model.features(target, packing, model.encode(source, *languages)))


@pytest.mark.parametrize("changes", VARIANTS)
@pytest.mark.parametrize("longest", [7, 120])
def test_a_padded_batch_equals_its_sentences_in_values_and_gradients(changes, longest):
    model = network(**changes).double()
    source, target = sentences(2, longest, 4), sentences(longest, 1, 3)
    weights = torch.randn(16, dtype=torch.double)

    def with_gradients(total):
        return [total, *torch.autograd.grad(total, [*model.parameters()], materialize_grads=True)]

    together = (features(model, source, target) @ weights).square().sum()
    apart = sum(
        (features(model, s[s != PAD][None], t[t != PAD][None], LANGUAGES[:, [n]]) @ weights)
        .square()
        .sum()
        for n, (s, t) in enumerate(zip(source, target, strict=True))
    )
    torch.testing.assert_close(with_gradients(together), with_gradients(apart))


@pytest.mark.parametrize("changes", VARIANTS)
def test_stepping_equals_teacher_forcing(changes):
    model = network(**changes)
    source, target = sentences(2, 7, 4), sentences(5, 5, 5)
    memory, history = model.encode(source, *LANGUAGES), History()
    stepped = torch.stack([model.step(column, memory, history) for column in target.T], 1)
    torch.testing.assert_close(stepped, features(model, source, target), atol=1e-4, rtol=1e-4)


def test_an_encoder_layer_equals_torchs():
    ours = network().encoder[0]
    theirs = torch.nn.TransformerEncoderLayer(16, 2, 32, 0.0, batch_first=True, norm_first=True)
    theirs.self_attn.in_proj_weight = ours.attention.query_key_value.weight
    theirs.self_attn.in_proj_bias = ours.attention.query_key_value.bias
    theirs.self_attn.out_proj = ours.attention.out
    theirs.linear1, _, theirs.linear2 = ours.feed_forward
    x, packing = torch.randn(2, 5, 16), Packing(torch.ones(2, 5, dtype=torch.bool))
    torch.testing.assert_close(packing.pad(ours(packing.pack(x), packing, None)), theirs(x))


@pytest.mark.parametrize(
    ("identity", "sees"),
    [("embedding", [True, True]), ("tag", [False, True]), ("none", [False, False])],
)
def test_which_languages_a_model_is_told(identity, sees):
    model = network(language_identity=identity)
    source, target = sentences(2, 7, 4), sentences(5, 5, 5)
    usual = features(model, source, target)
    for side, expected in enumerate(sees):
        other = LANGUAGES.clone()
        other[side] = (other[side] + 1) % 3
        assert torch.equal(features(model, source, target, other), usual) != expected


def test_the_presets_grow():
    def size(values):
        with torch.device("meta"):
            model = LangTransformer(TransformerShape(**values), Symbols(9, 9, True, PAD, [4], b"0"))
        return sum(parameter.numel() for parameter in model.parameters())

    sizes = [size(values) for _, values in PRESETS.values()]
    assert len(sizes) == 4 and sizes == sorted(set(sizes))


def test_dropout_has_the_rate_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = Dropout(0.3)(torch.ones(333, 999))
    assert (dropped == 0).float().mean() == pytest.approx(0.3, abs=0.005)
    assert dropped.mean() == pytest.approx(1, abs=0.01)
