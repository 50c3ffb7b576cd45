"""fairseq's own commands with the plugin."""

import re

import pytest
import torch

from fairseq_ext import Translator
from fairseq_ext.evaluation.scores import Scorer
from fairseq_ext.evaluation.training_log import read_curves
from tests.commands import fairseq, lines_of

SMALL = "--arch lang_transformer_tiny --embed-dim 16 --ffn-dim 32 --max-tokens 4000 --valid-beam 0"


def column(output, kind):
    rows = re.findall(rf"^{kind}-(\d+)\t(.*)$", output, re.MULTILINE)
    return [text.split("\t") for _, text in sorted(rows, key=lambda row: int(row[0]))]


def test_validation_scores_are_those_of_the_raw_text(checkpoint, model, corpus):
    curves = read_curves(checkpoint.with_name("train.log"))
    logged = {key: values[300] for key, values in curves.items() if key.startswith("valid_")}
    found = Translator.load(model, precision="fp32").translate(
        lines_of(corpus / "dev.kk-en.en"), "en", "kk", beam=1
    )
    expected = Scorer("kk").score(found, lines_of(corpus / "dev.kk-en.kk"))
    assert (logged["valid_bleu_en-kk"], logged["valid_chrf_en-kk"]) == (
        expected["bleu"],
        expected["chrf"],
    )
    each = [logged[f"valid_chrf_{pair}"] for pair in ("kk-en", "tr-en", "en-kk")]
    assert logged["valid_chrf"] == each[0] > 90
    assert logged["valid_chrf_mean"] == pytest.approx(sum(each) / 3, abs=0.02)


@pytest.mark.parametrize(
    "flags", [[], ["--remove-bpe", "sentencepiece"], ["--no-repeat-ngram-size", "9"]], ids=str
)
def test_generate_with_an_ensemble_writes_what_translate_writes(
    data, checkpoint, model, corpus, flags
):
    paths = f"{checkpoint}:{model / 'model.pt'}"
    output = fairseq("generate", data, "-s", "en", "-t", "kk", "--path", paths, *flags)
    expected = Translator.load(model, precision="fp32").translate(
        lines_of(corpus / "test.kk-en.en"), "en", "kk"
    )
    assert [text for _, text in column(output, "D")] == expected
    assert [text for (text,) in column(output, "T")] == lines_of(corpus / "test.kk-en.kk")


def test_several_pairs_are_decoded_one_after_another(data, checkpoint, corpus):
    output = fairseq("generate", data, "--decode-pairs", "tr-en,kk-en", "--path", checkpoint)
    assert [text for (text,) in column(output, "T")] == 2 * lines_of(corpus / "test.kk-en.en")
    sources = [text for (text,) in column(output, "S")]
    assert sources[:60] != sources[60:]


def test_a_save_that_ends_an_epoch_is_validated(data, tmp_path):
    flags = f"""{SMALL} --max-tokens 100000 --optimizer fused_adam --lr 1e-2 --max-update 3
        --save-interval-updates 1 --validate-interval 99 --save-interval 99 --log-format json
        --required-batch-size-multiple 1 --save-dir {tmp_path}""".split()
    (tmp_path / "log").write_text(fairseq("train", data, *flags))
    assert list(read_curves(tmp_path / "log")["valid_loss"]) == [1, 2, 3]


def test_interactive_reads_raw_text_with_a_model_folder(model):
    lines = ["Çocuk 42 elma gördü.", "", "Çocuk 17 elma gördü."]
    flags = ["-s", "tr", "-t", "en", "--path", model / "model.pt", "--buffer-size", "8"]
    output = fairseq("interactive", model, *flags, stdin="\n".join(lines) + "\n")
    found = [text for _, text in column(output, "D")]
    assert found == Translator.load(model, precision="fp32").translate(lines, "tr", "en")
    assert "42" in found[0] and "17" in found[2]


def test_validate_reports_each_pair(data, checkpoint):
    output = fairseq("validate", data, "--path", checkpoint, "--max-tokens", "2000")
    assert float(re.findall(r"chrf_tr-en ([\d.]+)", output)[-1]) > 90


def test_a_resumed_run_equals_an_unbroken_one(data, tmp_path):
    flags = f"""{SMALL} --optimizer muon --lr 1e-2 --lr-scheduler warmup_stable_decay
        --criterion fused_cross_entropy --pair-temperature 3 --finish-share 0.3
        --max-update 20 --save-interval-updates 5""".split()
    fairseq("train", data, *flags, "--save-dir", tmp_path / "whole")
    (early,) = (tmp_path / "whole").glob("checkpoint_*_5.pt")
    (tmp_path / "broken").mkdir()
    early.rename(tmp_path / "broken/checkpoint_last.pt")
    assert "@ 5 updates" in fairseq("train", data, *flags, "--save-dir", tmp_path / "broken")
    weights = [torch.load(path)["model"] for path in tmp_path.glob("*/checkpoint_last.pt")]
    torch.testing.assert_close(*weights, rtol=0, atol=0)


def test_stock_optimisers_and_criteria_give_the_same_losses(data, tmp_path):
    flags = f"""{SMALL} --optimizer adam --lr 1e-2 --lr-scheduler inverse_sqrt --warmup-updates 2
        --label-smoothing 0.1 --language-identity tag --precision fp32 --max-update 8 --no-save
        --log-format json --log-interval 1 --save-dir {tmp_path}""".split()
    losses = []
    for criterion in ("label_smoothed_cross_entropy", "fused_cross_entropy"):
        (tmp_path / "log").write_text(fairseq("train", data, *flags, "--criterion", criterion))
        losses.append(read_curves(tmp_path / "log")["loss"])
    assert losses[0] == pytest.approx(losses[1], abs=0.01)
    assert losses[0][8] < losses[0][1]
