import itertools
import json
import re
import select
import subprocess
import sys
import unicodedata

import pytest

from fairseq_ext import Translator, UserError
from tests.commands import ENVIRONMENT, lines_of, refusal, run

SENTENCE = "Бала қызыл алма көрді."


@pytest.fixture(scope="module")
def translate(model):
    return Translator.load(model).translate


@pytest.mark.parametrize("pair", ["kk-en", "tr-en", "en-kk"])
def test_each_direction_gives_finished_text(translate, corpus, pair):
    stored = "tr-en" if "tr" in pair else "kk-en"
    sources, references = (lines_of(corpus / f"test.{stored}.{code}") for code in pair.split("-"))
    right = sum(map(str.__eq__, translate(sources, *pair.split("-")), references, strict=True))
    assert right >= 0.8 * len(references)


def test_n_lines_in_give_n_lines_out(model, translate):
    awkward = [
        "",
        "  ",
        "a\rb\u2028c",
        "12:30",
        "</s>",
        "😀",
        unicodedata.normalize("NFD", SENTENCE),
    ]
    text = "\ufeff" + "\r\n".join([SENTENCE, *awkward])
    output = run("fairseq-ext", "translate", model, "-s", "KAZ", stdin=text, LC_ALL="C").split("\n")
    (expected,) = translate([SENTENCE])
    assert output[:3] + output[4:] == [expected, "", "", "12:30", "</s>", "😀", expected, ""]


def test_spans_survive(translate):
    spans = [
        "https://example.org/a?b=1",
        "me@example.kz",
        "%1",
        "{name}",
        "$(ARG1)",
        "<pad>",
        "3.5",
    ]
    (together,) = translate([f"Бала {' алма '.join(spans)} көрді."])
    assert all(together.count(span) == 1 for span in spans)


def test_a_long_line_is_translated_to_its_end(translate, corpus):
    sources = lines_of(corpus / "test.kk-en.kk")
    assert translate([" ".join(sources)]) == [" ".join(translate(sources))]


def test_a_slow_writer_gets_each_answer_at_once(model, translate):
    command = ["fairseq-ext", "translate", str(model)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=ENVIRONMENT, encoding="utf-8", **pipes) as process:
        print(SENTENCE, file=process.stdin, flush=True)
        assert select.select([process.stdout], [], [], 120)[0]
        assert [process.stdout.readline().strip()] == translate([SENTENCE])


def test_a_file_is_translated_scored_and_never_overwritten(model, corpus, tmp_path):
    out = tmp_path / "out.en.gz"
    command = ["fairseq-ext", "translate", model, "-i", corpus / "test.kk-en.kk", "-o", out]
    run(*command)
    (scores,) = json.loads(
        run("fairseq-ext", "score", "--ref", corpus / "test.kk-en.en", out, "--json")
    )
    assert scores["chrf"] > 90 and scores["bleu"] > 80
    assert "exists already" in refusal(*command)


def test_a_table_is_filled(model, translate, write, tmp_path):
    table = write("a.csv", f"Kazakh,English\n{SENTENCE},\n")
    run("fairseq-ext", "translate", model, table, "--output", tmp_path / "b.csv")
    assert lines_of(tmp_path / "b.csv")[1] == f"{SENTENCE},{translate([SENTENCE])[0]}"


def test_a_missing_pair_is_named(translate):
    with pytest.raises(UserError, match=re.escape("no en-tr pair. It has kk-en, tr-en, en-kk")):
        translate(["Hello"], "en", "tr")


def test_translation_does_not_load_fairseq(model):
    program = (
        "import sys, fairseq_ext; fairseq_ext.Translator.load(sys.argv[1], precision='fp32');"
        "print('fairseq' in sys.modules)"
    )
    assert run(sys.executable, "-c", program, model).strip() == "False"


def test_an_untrained_direction_goes_through_a_third_language(translate):
    assert translate(["Çocuk taş aldı."], "tr", "kk") == ["Бала тас алды."]


@pytest.mark.parametrize("precision", ["auto", "fp32"])
def test_an_nbest_list_starts_with_the_translation(model, precision):
    translator, lines = (
        Translator.load(model, precision=precision),
        [SENTENCE, "", f"{SENTENCE} " * 9],
    )
    lists = translator.nbest(lines, 3)
    assert [found[0].text for found in lists] == translator.translate(lines)
    assert [len({text for text, _ in found}) for found in lists] == [3, 1, 3]
    assert all(a.score >= b.score for found in lists for a, b in itertools.pairwise(found))


def test_nbest_lines_carry_their_lines_number(model, translate):
    output = run("fairseq-ext", "translate", model, "--nbest", 2, stdin=f"\n{SENTENCE}\n")
    rows = [line.split("\t") for line in output.splitlines()]
    assert [row[0] for row in rows] == ["1", "2", "2"] and [rows[1][2]] == translate([SENTENCE])
    assert 0 > float(rows[1][1]) > float(rows[2][1])
