import sys

from tests.commands import ROOT, lines_of, run


def test_stock_commands(corpus, tmp_path):
    output = run("bash", ROOT / "examples/stock_commands.sh", corpus, tmp_path, "3")
    assert len(lines_of(tmp_path / "test.en")) == 60
    assert "chrF" in output and "D-0\t" in output


def test_translate(model):
    output = run(sys.executable, ROOT / "examples/translate.py", model, "Қыз 7 кітап алды.")
    assert output == "Қыз 7 кітап алды.\tThe girl took 7 books.\n"
