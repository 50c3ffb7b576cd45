import shutil
import sys

import ctranslate2
import pytest
import torch

from fairseq_ext import Translator, UserError
from fairseq_ext.corpus.binary import Sentences
from fairseq_ext.corpus.hashing import content_hash
from fairseq_ext.corpus.manifest import exported_path, ids_path, open_folder
from fairseq_ext.decoding.bounds import symbols_of
from fairseq_ext.decoding.distilling import distil
from fairseq_ext.decoding.export import write_export
from fairseq_ext.decoding.exported import FEATURE, token_names
from fairseq_ext.decoding.model_folder import export, pack
from fairseq_ext.modules.architectures import build_network
from fairseq_ext.modules.packing import Packing
from fairseq_ext.text.languages import Pair
from fairseq_ext.text.vocabulary import EOS, UNK
from tests.commands import lines_of, run

SIZES = {"encoder_layers": 2, "decoder_layers": 2, "embed_dim": 16, "ffn_dim": 32, "heads": 2}
MASS = {"norm_position": "post", "positions": "learned", "activation_fn": "gelu"}


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {**MASS, "tied_embeddings": "none"},
        {"language_identity": "tag"},
        {"language_identity": "none"},
    ],
)
def test_every_layout_gives_the_networks_probabilities(data, tmp_path, changes):
    manifest, codec = open_folder(data)
    torch.manual_seed(0)
    network = build_network("lang_transformer", SIZES | changes, symbols_of(codec)).eval()
    for parameter in network.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    write_export(network, manifest, codec, tmp_path, "float32")
    names = token_names(codec.vocabularies["source"].symbols)
    for pair in manifest.pairs:
        written = sorted({UNK, *codec.written[pair.target]})
        source, target = [300, 290, 310, EOS], [*written[-3:], EOS]
        (theirs,) = ctranslate2.Translator(str(tmp_path / pair.target)).score_batch(
            [[names[n] + FEATURE + pair.source for n in source]], [[names[n] for n in target[:-1]]]
        )
        languages = [torch.tensor([codec.languages.index(code)]) for code in pair]
        previous = torch.tensor([[EOS, *target[:-1]]])
        memory = network.encode(torch.tensor([source]), *languages)
        features = network.features(previous, Packing(previous > 0), memory)
        ours = (features @ network.output_weight[written].T).log_softmax(1)
        expected = [ours[n, written.index(symbol)].item() for n, symbol in enumerate(target)]
        assert theirs.log_probs == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("pair", [("kk", "en"), ("en", "kk")])
def test_an_fp32_export_translates_as_torch_does(model, corpus, tmp_path, pair):
    export(model, tmp_path / "light", "float32")
    lines = lines_of(corpus / f"test.kk-en.{pair[0]}")
    translators = Translator.load(tmp_path / "light"), Translator.load(model, precision="fp32")
    ours, theirs = (each.translate(lines, *pair) for each in translators)
    assert ours == theirs and not list((tmp_path / "light").glob("*.pt"))


def test_an_exported_model_loads_neither_torch_nor_fairseq(model):
    program = (
        "import sys, fairseq_ext; fairseq_ext.Translator.load(sys.argv[1]).translate(['Бала']);"
        "print({'fairseq', 'torch'} & set(sys.modules))"
    )
    assert run(sys.executable, "-c", program, model).strip() == "set()"


def test_a_damaged_export_is_named_and_can_be_made_again(model, tmp_path):
    copy = shutil.copytree(model, tmp_path / "copy")
    weights = exported_path(copy, "en") / "model.bin"
    weights.write_bytes(weights.read_bytes()[:1000])
    with pytest.raises(UserError, match="export` again"):
        Translator.load(copy)
    shutil.rmtree(exported_path(copy))
    export(copy, None, "int8")
    assert Translator.load(copy).translate(["Бала тас алды."]) == ["The child took the stone."]


def test_an_ensemble_is_not_exported_and_still_translates(data, checkpoint, tmp_path):
    pack(data, [checkpoint, checkpoint], tmp_path / "two")
    with pytest.raises(UserError, match="no ensembles"):
        export(tmp_path / "two", None, "int8")
    translate = Translator.load(tmp_path / "two").translate
    assert translate(["Бала тас алды."]) == ["The child took the stone."]


def test_distilled_targets_are_the_teachers_translations(model, data, tmp_path):
    spoilt, pair = shutil.copytree(data, tmp_path / "spoilt"), Pair("kk", "en")
    ids = spoilt / "ids/train.kk-en.en.ids"
    ids.write_bytes(bytes(ids.stat().st_size))
    before = content_hash(spoilt)
    assert distil(model, spoilt, tmp_path / "taught", None)[pair] == 1200
    real, taught = (
        list(Sentences.read(ids_path(folder, "train", pair, "en")))
        for folder in (data, tmp_path / "taught")
    )
    assert 1100 < sum(map(tuple.__eq__, real, taught, strict=True)) <= len(taught) == 1200
    assert content_hash(spoilt) == before


def test_a_beam_wider_than_the_languages_symbols_gives_real_translations(model):
    (found,) = Translator.load(model).nbest(["Бала тас алды."], 100)
    assert found[0].text == "The child took the stone."
    assert all(each.text and each.score > -100 for each in found)
