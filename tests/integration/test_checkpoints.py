import os
import shutil

import pytest
import torch

from fairseq_ext import Translator, UserError
from fairseq_ext.compat import load_safely
from fairseq_ext.corpus.preparing.options import Options
from fairseq_ext.corpus.preparing.prepare import prepare
from fairseq_ext.decoding.model_folder import pack
from fairseq_ext.text.languages import parse_pairs
from tests.commands import fairseq, lines_of, refusal


class MakesAFolder:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_code_in_a_checkpoint_is_never_run(data, tmp_path):
    path = tmp_path / "bad.pt"
    torch.save({"model": MakesAFolder(tmp_path / "ran")}, path)
    with pytest.raises(UserError, match="never run"):
        pack(data, [path], tmp_path / "model")
    with pytest.raises(UserError, match="never run"):
        load_safely(torch.load, path, weights_only=False)
    assert "never run" in fairseq("generate", data, "--path", path, runner=refusal)
    assert not (tmp_path / "ran").exists()


def test_a_checkpoint_of_another_vocabulary_is_refused(corpus, checkpoint, tmp_path):
    other = tmp_path / "other"
    prepare([corpus], parse_pairs("kk-en"), other, Options())
    with pytest.raises(UserError, match="another vocabulary"):
        pack(other, [checkpoint], tmp_path / "model")
    assert "another vocabulary" in fairseq("generate", other, "--path", checkpoint, runner=refusal)


def test_a_missing_checkpoint_is_named(data):
    assert "lost.pt: no such" in fairseq("generate", data, "--path", "lost.pt", runner=refusal)


def test_a_packed_model_has_no_optimiser_state_and_no_path(model, data):
    assert "last_optimizer_state" not in torch.load(model / "model.pt")
    for path in filter(os.path.isfile, model.rglob("*")):
        assert bytes(data.parent) not in path.read_bytes()


def test_a_model_ensembled_with_itself_is_the_model(data, checkpoint, model, corpus, tmp_path):
    pack(data, [checkpoint, checkpoint], tmp_path / "both")
    sources = lines_of(corpus / "test.kk-en.kk")
    translations = [Translator.load(each).translate(sources) for each in (model, tmp_path / "both")]
    assert translations[0] == translations[1]


def test_a_model_folder_reads_nothing_outside_itself(model, tmp_path):
    linked = shutil.copytree(model, tmp_path / "linked")
    (linked / "codec/codec.json").rename(tmp_path / "outside")
    (linked / "codec/codec.json").symlink_to(tmp_path / "outside")
    with pytest.raises(UserError, match=r"codec\.json leads out"):
        Translator.load(linked)
    manifest = shutil.copytree(model, tmp_path / "named") / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"kk-en"', '"kk-../../en"'))
    with pytest.raises(UserError, match="damaged"):
        Translator.load(manifest.parent)
    (tmp_path / "link").symlink_to(model)
    assert Translator.load(tmp_path / "link").pairs


@pytest.mark.parametrize("precision", ["auto", "fp32"])
def test_a_models_length_penalty_reaches_both_searches(data, checkpoint, tmp_path, precision):
    scores = []
    for penalty in (1, 2):
        pack(data, [checkpoint], tmp_path / str(penalty), {"length_penalty": penalty})
        translator = Translator.load(tmp_path / str(penalty), precision=precision)
        ((text, score),) = translator.nbest(["Бала кітап алды."], 1)[0]
        scores.append(score)
    length = len(translator.codec.encode_target(text, "en"))
    assert scores[0] / scores[1] == pytest.approx(length, abs=1.01)  # with or without </s>
