import csv

import openpyxl
import pytest

from fairseq_ext.corpus.tables.filling import Filler
from fairseq_ext.errors import UserError
from fairseq_ext.text.languages import Pair


def fill(path, chosen=()):
    out = path.with_stem("out")
    filler = Filler(Pair("kk", "en"), chosen, lambda lines: [line.upper() for line in lines])
    filler.fill(path, out, "utf-8")
    return out


def rows_of(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream, delimiter=delimiter))


def test_only_empty_cells_are_filled(write):
    path = write("a.csv", 'Title\nid;Kazakh;English\n1;ат;horse\n\n2;"бір\nекі";\n3;;\n4;үш\n')
    assert rows_of(fill(path), ";") == [
        ["Title"],
        ["id", "Kazakh", "English"],
        ["1", "ат", "horse"],
        [],
        ["2", "бір\nекі", "БІР\nЕКІ"],
        ["3", "", ""],
        ["4", "үш", "ҮШ"],
    ]


@pytest.mark.parametrize(
    ("content", "chosen", "expected"),
    [
        ("kk\nат\n", [], [["kk", "en"], ["ат", "АТ"]]),
        ("n,text\n1,ат\n", ["Text", "MT"], [["n", "text", "MT"], ["1", "ат", "АТ"]]),
        ("1,ат\n", ["2"], [["1", "ат", "АТ"]]),
        ("n,kk\n-1,=ат()\n", [], [["n", "kk", "en"], ["-1", "'=ат()", "'=АТ()"]]),
    ],
)
def test_a_missing_column_is_added_as_text(write, content, chosen, expected):
    assert rows_of(fill(write("a.csv", content), chosen)) == expected


def test_a_workbook_keeps_its_formulas_and_gains_none(tmp_path):
    book = openpyxl.Workbook()
    for row in [["kk", "sum"], ["=ат()", "=1+1"]]:
        book.active.append(row)
    book.active["A2"].data_type = "s"
    book.create_sheet("Notes").append(["Leave me"])
    book.save(tmp_path / "a.xlsx")
    filled = openpyxl.load_workbook(fill(tmp_path / "a.xlsx"))
    cells = [(cell.value, cell.data_type) for cell in filled.active[2]]
    assert cells == [("=ат()", "s"), ("=1+1", "f"), ("=АТ()", "s")]
    assert list(filled["Notes"].values) == [("Leave me",)]


def test_an_unknown_column_is_refused(write, tmp_path):
    with pytest.raises(UserError, match="--columns"):
        fill(write("a.csv", "text,language\nат,kk\nит,kk\n"))
    assert not (tmp_path / "out.csv").exists()
