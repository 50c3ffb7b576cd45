import html
import json
import os
import re
import shutil
import sys
import zipfile

import pytest

from fairseq_ext import Translator
from tests.commands import ENVIRONMENT, ROOT, lines_of, run

SMALL = ["--", "--embed-dim", "64", "--ffn-dim", "128", "--max-tokens", "600"]


@pytest.fixture(scope="module")
def transfer(corpus, tmp_path_factory):
    """From a spreadsheet and a folder, in a place with an awkward name."""
    folder = tmp_path_factory.mktemp("transfer") / "my тәжірибе: 'one'"
    (folder / "turkish").mkdir(parents=True)
    sides = (lines_of(corpus / f"train.kk-en.{code}") for code in ("kk", "en"))
    rows = [f"{kk} <script>;{en} <script>" for kk, en in zip(*sides, strict=True)]
    (folder / "mine.csv").write_text("\n".join(["Kazakh;English", *rows]), encoding="utf-8")
    for path in corpus.glob("train.tr-en.*"):
        shutil.copy(path, folder / "turkish")
    words = "--corpus mine.csv --corpus turkish --pairs kk-en,tr-en --updates 240 --out exp".split()
    command = ["fairseq-ext", "recipe", "transfer", *words, "--distill", *SMALL]
    return folder, command, run(*command, cwd=folder)


def test_the_headline_is_the_score_of_translate(transfer, tmp_path):
    exp = transfer[0] / "exp"
    found = run("fairseq-ext", "translate", exp / "model", exp / "corpus/test.kk-en.kk")
    (tmp_path / "found").write_text(found)
    reference = exp / "corpus/test.kk-en.en"
    (scores,) = json.loads(
        run("fairseq-ext", "score", "--json", "--ref", reference, tmp_path / "found")
    )
    assert scores["chrf"] > 85
    assert f'"headline">chrF {scores["chrf"]:.2f}' in (exp / "report.html").read_text()


def test_the_report_is_self_contained_and_its_text_stays_text(transfer):
    exp = transfer[0] / "exp"
    page = (exp / "report.html").read_text()
    assert page.count("<svg") == 2
    assert html.escape(lines_of(exp / "corpus/test.kk-en.kk")[0]) in page
    assert "<script" not in page and not re.search(r'(src|href)="(?!#)', page)


def test_progress_is_shown_and_chatter_is_logged(transfer):
    folder, _, output = transfer
    assert re.search(r"update \d+ of 240.* left", output) and "| INFO |" not in output
    assert (folder / "exp/logs/train.log").read_text().startswith("$ fairseq-train")
    assert "\nD-0\t" in (folder / "exp/generate/generate-valid.txt").read_text()


def test_a_second_run_does_nothing(transfer):
    folder, command, first = transfer
    assert run(*command, cwd=folder).count("up to date") == first.count("] done in") == 11


def test_the_student_is_shallow_and_has_learnt_from_its_teacher(transfer):
    exp = transfer[0] / "exp"
    (member,) = json.loads((exp / "student/manifest.json").read_text())["members"]
    assert (member["shape"]["decoder_layers"], member["shape"]["embed_dim"]) == (1, 64)
    assert json.loads((exp / "distilled/scores/scores.json").read_text())[0]["chrf"] > 85
    assert Translator.load(exp / "student").beam == 1
    assert re.search(r"took \d\d tensors", (exp / "logs/train-student.log").read_text())


def test_quickstart_without_apt_says_so_and_goes_on(tmp_path):
    (tmp_path / "bin").mkdir()
    for tool in ("bash", "dirname", "basename", "mkdir"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    path = ENVIRONMENT["PATH"].split(os.pathsep)[0] + os.pathsep + str(tmp_path / "bin")
    words = ["recipe", "quickstart", "--out", tmp_path / "exp", "--updates", "3", *SMALL]
    assert "apt is missing" in run("fairseq-ext", *words, PATH=path)
    assert (tmp_path / "exp/report.html").is_file()


def test_the_wheel_has_the_recipes_the_template_and_the_start_file(tmp_path):
    left_out = shutil.ignore_patterns(".*", "build", "experiments", "*.egg-info")
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=left_out)
    pip = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "--no-index"]
    run(*pip, source, "--wheel-dir", tmp_path)
    names = set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist())
    recipes = {f"fairseq_ext/{p.relative_to(ROOT)}" for p in ROOT.glob("recipes/**/*.*")}
    assert names >= {*recipes, "fairseq_ext/evaluation/report.html"}
    assert names >= {"fairseq_ext.start", "fairseq_ext_start.py"}
