import pytest

from fairseq_ext.corpus.importing.found import Options
from fairseq_ext.corpus.importing.importing import import_files
from fairseq_ext.errors import UserError
from fairseq_ext.text.languages import parse_pairs
from tests.commands import lines_of


@pytest.fixture
def add(write, tmp_path):
    def add(code, numbers, out="out", name="all"):
        word = {"kk": "сөйлем", "tr": "cümle"}[code]
        rows = "".join(f"{word} {n}\tThis is sentence {n}{'!' * (code == 'tr')}\n" for n in numbers)
        path = write(f"{name}.{code}.tsv", f"{code}\ten\n{rows}")
        import_files([path], parse_pairs(f"{code}-en"), tmp_path / out, Options())
        return {
            file.name.split(".")[0]: [line.rstrip("!") for line in lines_of(file)]
            for file in (tmp_path / out).glob(f"*.{code}-en.en")
        }

    return add


def test_the_sets_depend_on_the_text_alone(add):
    first, second = add("kk", range(400)), add("kk", reversed(range(400)), "other")
    assert {split: len(lines) for split, lines in first.items()} == {
        "train": 360,
        "dev": 20,
        "test": 20,
    }
    assert (first["dev"], first["test"]) == (second["dev"], second["test"])


def test_nothing_held_out_is_trained_on_in_any_pair(add):
    kazakh, turkish = add("kk", [*range(400), *range(400)]), add("tr", range(200, 900))
    held_out = {line for sets in (kazakh, turkish) for line in sets["dev"] + sets["test"]}
    assert len(turkish["dev"]) == len(turkish["test"]) == 35
    assert not held_out & {*kazakh["train"], *turkish["train"]}
    assert not {*kazakh["dev"], *turkish["dev"]} & {*kazakh["test"], *turkish["test"]}


def test_a_file_named_test_is_the_test_set(write, tmp_path):
    paths = [
        write("train.tsv", "kk\ten\n" + "".join(f"сөз {n}\tword {n}\n" for n in range(40))),
        write("test.tsv", "kk\ten\nсөз 7\tWord 7.\n"),
    ]
    (outcome,) = import_files(paths, parse_pairs("kk-en"), tmp_path / "out", Options()).values()
    assert (outcome.lines, outcome.repeats) == ({"train": 37, "dev": 2, "test": 1}, 1)


def test_an_earlier_import_is_not_overwritten(add, tmp_path):
    before = add("kk", range(40))
    with pytest.raises(UserError, match="already"):
        add("kk", range(50, 90))
    assert lines_of(tmp_path / "out/train.kk-en.en") == before["train"]
