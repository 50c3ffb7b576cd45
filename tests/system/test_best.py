import json
import shutil

import pytest

from fairseq_ext.corpus.lines import read_lines
from fairseq_ext.corpus.manifest import open_folder
from fairseq_ext.evaluation.training_log import read_curves
from fairseq_ext.workflow.best import Best, Request
from fairseq_ext.workflow.plan import Preset
from tests.commands import ROOT, lines_of, refusal, run

SMALL = ["--embed-dim", "64", "--ffn-dim", "128", "--max-tokens", "600", "--warmup-updates", "20"]


@pytest.fixture(scope="module")
def best(corpus, tmp_path_factory):
    """With a relative that drowns the child, and whose lines each have another's translation."""
    folder = tmp_path_factory.mktemp("best") / "a b: 'ә'"
    text = shutil.copytree(corpus, folder / "text: one")
    wrong = reversed(lines_of(text / "train.tr-en.en"))
    (text / "train.tr-en.en").write_text("\n".join(wrong), encoding="utf-8")
    (text / "mono.en").rename(folder / "my news")
    preset = Preset(ROOT / "recipes/transfer/conf/best.ini").sections
    preset["rules"].update(relatives_weight="9", most_for_relatives="0.999", finish_share="0")
    with (folder / "mine").open("w") as stream:
        preset.write(stream)
    words = ["--corpus", text.name, "--pairs", "kk-en,tr-en", "--updates", "160", "--out", "exp"]
    words += ["--mono", "my news"]
    command = ["fairseq-ext", "recipe", "transfer", "--preset", "mine", *words, "--", *SMALL]
    return folder, command, run(*command, cwd=folder)


def test_a_harmful_relative_is_left_out_and_the_user_is_told(best):
    exp, output = best[0] / "exp", best[2]
    manifest = open_folder(exp / "model")[0]
    assert list(map(str, manifest.pairs)) == ["kk-en"] and "alone was ahead" in output
    assert json.loads((exp / "scores/scores.json").read_text())[0]["chrf"] > 85
    trials = manifest.settings["choice"]
    (chosen,) = (each["chrf"] + each["bleu"] for each in trials if each["chosen"])
    assert chosen >= max(each["chrf"] + each["bleu"] for each in trials) - 0.21
    page = (exp / "report.html").read_text()
    assert "<strong>No.</strong>" in page and "(chosen)" in page


def test_the_child_alone_gets_as_many_updates_as_with_its_relatives(best):
    first, alone = (open_folder(best[0] / "exp/runs" / n / "model")[0] for n in ("first", "alone"))
    logs = [read_curves(best[0] / f"exp/logs/train.{name}.log") for name in ("first", "alone")]
    assert (len(first.pairs), len(alone.pairs)) == (2, 1)
    assert [max(log["loss"]) for log in logs] == [64, 64]
    assert "valid_chrf_kk-en" in logs[0] and "valid_chrf_tr-en" not in logs[0]


def test_every_other_member_trains_on_tagged_back_translations(best):
    manifest, codec = open_folder(best[0] / "exp/runs/synthetic/data")
    count = next(iter(manifest.pairs.values())).lines["synthetic"]
    assert count > 300  # the relative's English as well as mono.en
    logs = [(best[0] / f"exp/logs/train.member{n}.log").read_text() for n in (1, 2)]
    assert [f"of {count} pairs" in log for log in logs] == [True, False]
    first = (best[0] / "exp/runs/synthetic/data/ids/synthetic.kk-en.kk.ids").read_bytes()[:4]
    assert codec.vocabularies["source"].symbols[int.from_bytes(first, "little")] == "<null>"


def test_a_moved_experiment_keeps_its_plan_and_its_results(best):
    folder, command, first = best
    second = run(*command, cwd=shutil.copytree(folder, folder.with_name("moved")))
    assert second.count("up to date") == first.count("] done in") and "The plan" not in second


def test_a_later_quick_run_does_not_report_the_old_race(best):
    folder = shutil.copytree(best[0], best[0].with_name("again"))
    words = ["--corpus", "text: one", "--pairs", "kk-en,tr-en", "--updates", "1", "--out", "exp"]
    run("fairseq-ext", "recipe", "transfer", *words, "--", *SMALL, cwd=folder)
    assert "That takes a model without them" in (folder / "exp/report.html").read_text()


def test_the_report_draws_only_the_runs_that_were_tried(best, tmp_path):
    exp = shutil.copytree(best[0] / "exp", tmp_path / "exp")
    shutil.copy(exp / "logs/train.member1.log", exp / "logs/train.member9.log")
    run("fairseq-ext", "report", exp, "--out", tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text() == (exp / "report.html").read_text()


def test_monolingual_text_keeps_its_encoding_when_the_corpus_is_imported(best, monkeypatch):
    folder = shutil.copytree(best[0], best[0].with_name("encoded"))
    (folder / "news").write_text("café\nnaïve\n", encoding="utf-16")
    monkeypatch.chdir(folder / "exp")
    corpora, jobs = [folder / "text: one"], []
    request = Request(corpora, [], [folder / "news"], "utf-8", "utf-16", [], [], [], None, 9, 0)
    Best(Preset(folder / "mine"), request, [], jobs.extend).train()
    (words,) = (job for job in jobs if job[0] == "synthesise")
    mono, encoding = (words[words.index(flag) + 1] for flag in ("--mono", "--encoding"))
    assert list(read_lines(folder / "exp" / mono, encoding)) == ["café", "naïve"]


@pytest.mark.parametrize("option", ["--minutes=9", "--mono=news"])
def test_some_options_need_the_best_preset(corpus, tmp_path, option):
    words = ["--corpus", corpus, "--pairs", "kk-en", "--out", tmp_path, option]
    assert "--preset best" in refusal("fairseq-ext", "recipe", "transfer", *words, "--preset=quick")
