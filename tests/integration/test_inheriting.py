import dataclasses
import shutil

import pytest
import torch

from fairseq_ext import UserError
from fairseq_ext.corpus.association import associations
from fairseq_ext.corpus.generated import write_corpus
from fairseq_ext.corpus.manifest import open_folder
from fairseq_ext.corpus.overlap import source_words
from fairseq_ext.corpus.preparing.options import Options
from fairseq_ext.corpus.preparing.prepare import prepare
from fairseq_ext.decoding.bounds import symbols_of
from fairseq_ext.models.inheriting import inherit
from fairseq_ext.modules.architectures import build_network
from fairseq_ext.modules.network import History
from fairseq_ext.text.languages import parse_pairs
from fairseq_ext.text.vocabulary import EOS

SIZES = {"embed_dim": 16, "ffn_dim": 16, "hidden_dim": 8, "heads": 2, "sde_latent": 4}
SDE = {"source_embedding": "sde", "sde_specific": "random"}


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inheriting") / "text"
    write_corpus(folder, ["tr", "kk"])
    return folder


def untrained(text, pairs, folder, options, arch="lang_transformer", **shape):
    """Prepared data that passes for a model, and a network for it."""
    manifest, codec = prepare([text], parse_pairs(pairs), folder, options)
    symbols = symbols_of(codec, lambda: source_words(folder, manifest.pairs))
    network = build_network(arch, {**SIZES, **shape}, symbols).eval()
    manifest.members = [{"shape": dataclasses.asdict(network.shape)}]
    manifest.save(folder)
    return network, codec


def first_logits(network, codec):
    ids = codec.encode_source(codec.read_source("Çocuk kara kitap aldı."), "tr")
    languages = (torch.tensor([codec.languages.index(code)]) for code in ("tr", "en"))
    memory = network.encode(torch.tensor([ids]), *languages)
    return network.step(torch.tensor([EOS]), memory, History()) @ network.output_weight.T


@pytest.mark.parametrize(
    ("units", "shape"),
    [
        ("joint-bpe", {}),
        ("separate-bpe", {"language_identity": "tag"}),
        ("words", {"arch": "attentional_lstm"}),
        ("words", SDE),
    ],
)
def test_a_grown_network_starts_by_saying_what_its_parent_says(text, tmp_path, units, shape):
    parent = untrained(text, "tr-en", tmp_path / "old", Options(units=units), **shape)
    expected = first_logits(*parent)
    options = Options(extend=tmp_path / "old")
    network, codec = untrained(text, "en-kk,kk-en", tmp_path / "new", options, **shape)
    inherit(
        network,
        codec,
        *parent,
        lambda: associations(tmp_path / "new", parse_pairs("kk-en,tr-en"), codec),
    )
    found = first_logits(network, codec)
    assert found.shape[1] > expected.shape[1]
    torch.testing.assert_close(found[:, : expected.shape[1]], expected)
    assert list(map(str, open_folder(tmp_path / "new")[0].pairs)) == ["en-kk", "kk-en", "tr-en"]
    assert bytes(network.fingerprint.tolist()) == codec.fingerprint


def test_what_the_model_cannot_represent_is_refused(text, tmp_path):
    untrained(text, "tr-en", tmp_path / "old", Options(units="words"), language_identity="none")

    def extend(corpus, pairs, **options):
        options = Options(extend=tmp_path / "old", **options)
        prepare([corpus], parse_pairs(pairs), tmp_path / "new", options)

    with pytest.raises(UserError, match="new words as <unk>"):
        extend(text, "kk-en", vocab_size=5)
    with pytest.raises(UserError, match="which language to write"):
        extend(text, "en-kk")
    cyrillic = shutil.copytree(text, tmp_path / "cyrillic")
    shutil.copy(text / "train.kk-en.kk", cyrillic / "train.tr-en.tr")
    with pytest.raises(UserError, match="in the script Latn, and the new text is in Cyrl"):
        extend(cyrillic, "tr-en")
