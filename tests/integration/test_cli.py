import sys

import pytest

from tests.commands import ROOT, refusal, run


def test_help_loads_no_heavy_library():
    program = (
        "import sys; from fairseq_ext.cli.main import build_parser; build_parser().format_help();"
        "print(sorted({'torch', 'numpy', 'fairseq', 'langcodes', 'sacrebleu'} & set(sys.modules)))"
    )
    assert run(sys.executable, "-c", program).strip() == "[]"


def test_user_dir_is_the_package():
    assert run("fairseq-ext", "user-dir").strip() == str(ROOT / "fairseq_ext")


def test_text_is_a_filter_of_lines():
    command = ["fairseq-ext", "text", "--lang", "pan_Guru", "--script", "devanagari"]
    converted = run(*command, stdin="\ufeffਘਰ\rਪਾਣੀ\r\n\nਨਾਮ: ਰਾਮ")
    assert converted == "घर पाणी\n\nनाम: राम\n"
    assert run(*command, "--reverse", stdin=converted) == "ਘਰ ਪਾਣੀ\n\nਨਾਮ: ਰਾਮ\n"


def test_language_shows_the_table():
    assert run("fairseq-ext", "language", "tam").startswith("ta: Tamil; ISO 639-3 tam; script Taml")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("prepare missing --pairs kk-en --out new", "missing is not a corpus folder"),
        ("prepare short --pairs kk-en --out new", "has 2 lines but"),
        ("prepare short --pairs xx-en --out new", "unknown language 'xx'"),
        ("prepare short --pairs tr-en --out new", "no training text for tr-en"),
        ("import missing.tsv --pair kk-en --out new", "missing.tsv: no such file"),
        ("score --ref short/train.kk-en.en short/train.kk-en.kk", "has 2 lines but"),
        ("translate short", "neither prepared data nor a model"),
        ("text --lang kk --encoding klingon", "unknown --encoding"),
        ("recipe nothing", "Choose quickstart or transfer or"),
        ("recipe transfer --pairs kk-en", "--corpus"),
        ("recipe transfer --corpus short --pairs kk-en --out exp --preset x", "--preset x"),
        ("recipe transfer --corpus short --pairs kk-en --out exp", "has 2 lines but"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_nothing(write, tmp_path, command, message):
    write("short/train.kk-en.kk", "бір\nекі\n")
    write("short/train.kk-en.en", "one\n")
    assert message in refusal("fairseq-ext", *command.split(), cwd=tmp_path)
    assert not (tmp_path / "new").exists()
