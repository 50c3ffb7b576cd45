import pytest
import torch
from torch.nn.utils import rnn

from fairseq_ext.models.presets import PRESETS
from fairseq_ext.modules.architectures import build_network
from fairseq_ext.modules.dropout import Dropout
from fairseq_ext.modules.lstm import Bidirectional
from fairseq_ext.modules.network import History
from fairseq_ext.modules.packing import Packing
from fairseq_ext.modules.shape import Symbols
from fairseq_ext.text.vocabulary import PAD
from tests.networks import network, sentences

VARIANTS = [
    {},
    {"language_identity": "tag"},
    {"norm_position": "post", "positions": "learned", "tied_embeddings": "none"},
    {"source_embedding": "sde", "sde_specific": "identity"},
    {"lstm": True},
    {"lstm": True, "source_embedding": "sde", "language_identity": "tag"},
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


def test_every_preset_builds_and_the_transformers_grow():
    def size(name):
        with torch.device("meta"):
            model = build_network(name, PRESETS[name][1], Symbols(9, 9, True, [4], b"0"))
        return sum(parameter.numel() for parameter in model.parameters())

    *transformers, lstm = map(size, PRESETS)
    assert len(transformers) == 4 and transformers == sorted(set(transformers))
    # Both directions, the decoder, and bridge, keys, query and readout.
    assert lstm == pytest.approx(2 * 640 * 2048 + 1664 * 2048 + 8 * 512 * 512, rel=0.01)


def test_the_lstms_encoder_equals_torchs_in_values_and_gradients():
    ours, theirs = Bidirectional(6, 5), torch.nn.LSTM(6, 5, batch_first=True, bidirectional=True)
    with torch.no_grad():
        for n, end in enumerate(["l0", "l0_reverse"]):
            getattr(theirs, f"weight_ih_{end}").copy_(ours.from_input.weight.chunk(2)[n])
            getattr(theirs, f"bias_ih_{end}").copy_(ours.from_input.bias.chunk(2)[n])
            getattr(theirs, f"weight_hh_{end}").copy_(ours.from_hidden[n].weight)
            getattr(theirs, f"bias_hh_{end}").zero_()
    x, lengths = torch.randn(3, 7, 6), torch.tensor([7, 2, 4])
    packing = Packing(torch.arange(7) < lengths[:, None])
    states, cells = ours(packing.pack(x), packing)
    packed, (_, last) = theirs(rnn.pack_padded_sequence(x, lengths, True, enforce_sorted=False))
    found = packing.pad(states), cells
    expected = rnn.pad_packed_sequence(packed, True)[0], torch.cat(list(last), 1)
    torch.testing.assert_close(found, expected)
    for outputs in (found, expected):
        sum(each.square().sum() for each in outputs).backward()
    torch.testing.assert_close(ours.from_hidden[1].weight.grad, theirs.weight_hh_l0_reverse.grad)


def test_dropout_has_the_rate_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = Dropout(0.3)(torch.ones(333, 999))
    assert (dropped == 0).float().mean() == pytest.approx(0.3, abs=0.005)
    assert dropped.mean() == pytest.approx(1, abs=0.01)
