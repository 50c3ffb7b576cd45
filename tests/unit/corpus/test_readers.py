"""Every format, as people really save it, gives the same pairs."""

import gzip
import io
import json
import lzma

import openpyxl
import pytest
from babel.messages import Catalog, mofile, pofile

from fairseq_ext.corpus.importing.found import Options
from fairseq_ext.corpus.importing.importing import import_files
from fairseq_ext.errors import UserError
from fairseq_ext.text.languages import parse_pairs
from tests.commands import lines_of

ROWS = [("Иә, әрине", 'Yes, "sure"'), ("Кітап <b>жаңа</b>", "The book is <b>new</b>")]
TSV = "".join(f"{kk}\t{en}\n" for kk, en in ROWS)
CSV = '"Иә, әрине","Yes, ""sure"""\nКітап <b>жаңа</b>,The book is <b>new</b>\n'
TMX = """<tmx><body>
<tu><tuv xml:lang="EN-US"><seg>Yes, "sure"</seg></tuv><tuv lang="kk-KZ"><seg>Иә,
  әрине</seg></tuv><tuv xml:lang="tr"><seg>Evet</seg></tuv></tu>
<tu><tuv xml:lang="en"><seg>Alone</seg></tuv></tu>
<tu><tuv xml:lang="kk"><seg>Кітап <bpt>&lt;b></bpt>жаңа<ept>&lt;/b></ept></seg></tuv>
<tuv xml:lang="en"><seg>The book is <ph>&lt;b></ph><hi>new</hi><ph>&lt;/b></ph></seg></tuv></tu>
</body></tmx>"""
XLIFF = """<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file source-language="en" target-language="kk"><body>
<trans-unit><source>Yes, "sure"</source><target><mrk>Иә, әрине</mrk></target>
  <alt-trans><target>Жоқ</target></alt-trans></trans-unit>
<trans-unit><source>To do</source><target state="needs-translation">To do</target></trans-unit>
<group><trans-unit><source>The book is &lt;b>new&lt;/b></source>
<target>Кітап <x equiv-text="&lt;b>"/>жаңа&lt;/b></target></trans-unit></group>
</body></file></xliff>"""


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Notes on Kazakh"])
    sheet = book.create_sheet()
    for row in [["Glossary"], [], ["No", "English", "Kazakh"], *([1, en, kk] for kk, en in ROWS)]:
        sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def catalogue(write_to, locale="kk"):
    messages = Catalog(locale)
    for kk, en in ROWS:
        messages.add(en, kk, context="menu")
    messages.add("Unsure", "Белгісіз", flags=["fuzzy"])
    messages.add("Untranslated")
    write_to(content := io.BytesIO(), messages)
    return content.getvalue()


def json_lines():
    return "\n\n".join(json.dumps({"n": 1, "translation": {"en": e, "kk": k}}) for k, e in ROWS)


@pytest.fixture
def read(write, tmp_path):
    def read(files, pair="kk-en", **options):
        paths = [write(name, content) for name, content in files.items()]
        import_files(paths, parse_pairs(pair), tmp_path / "out", Options(**options))
        sides = (lines_of(tmp_path / "out" / f"train.{pair}.{code}") for code in pair.split("-"))
        return list(zip(*sides, strict=True))

    return read


SAVED = {
    "a.tsv": "kk\ten\n" + TSV,
    "windows.TSV": ("\ufeffKAZ\tENG\n" + TSV).replace("\n", "\r\n"),
    "mac.tsv": ("kk\ten\n" + TSV).replace("\n", "\r"),
    "titled.tsv": "Kazakh and English\n\nText (Kazakh)\ten_text\n\t\n" + TSV,
    "joined.tsv": "kk\ten\n" + TSV.replace("\n", "\nkk\ten\n"),
    "bare.tsv": "".join(f"{n}\t{en}\t{kk}\n" for n, (kk, en) in enumerate(ROWS)),
    "roles.tsv": "target\tsource\n" + TSV,
    "codes.tsv": "from\tto\tsrc\ttgt\n" + "".join(f"kk\ten\t{kk}\t{en}\n" for kk, en in ROWS),
    "own.tsv": "Қазақша\tEnglish\n" + TSV,
    "excel.txt": 'kk\ten\nИә, әрине\t"Yes,\n""sure"""\n' + TSV.split("\n")[1],
    "a.csv.gz": gzip.compress(("Kazakh,English\n" + CSV).encode()),
    "semicolons.csv": "sep=;\nkk;en\n" + CSV.replace('",', '";').replace(">,", ">;"),
    "a.xlsx": workbook(),
    "a.jsonl.xz": lzma.compress(json_lines().encode()),
    "a.tmx": TMX,
    "wide.tmx": ('<?xml version="1.0" encoding="UTF-16"?>' + TMX).encode("utf-16"),
    "a.xlf": XLIFF,
    "a.po": catalogue(pofile.write_po),
    "windows.po": b"\xef\xbb\xbf" + catalogue(pofile.write_po).replace(b"\n", b"\r\n"),
    "a.mo": catalogue(mofile.write_mo),
}


@pytest.mark.parametrize("name", SAVED)
def test_each_form_gives_the_same_pairs(read, name):
    assert sorted(read({name: SAVED[name]})) == ROWS


@pytest.mark.parametrize(
    "names", [("a.kk", "a.en"), ("Kazakh.txt", "English.txt"), ("one.txt", "two.txt")]
)
def test_aligned_files_in_any_order(read, names):
    sides = ["\n".join(side) for side in zip(*ROWS, strict=True)]
    assert read({names[1]: sides[1], names[0]: sides[0]}) == ROWS


def test_quotes_in_a_plain_tsv_are_text(read):
    rows = [('"Кел', '"Come'), ("бері", "here"), ('деді"', 'he said"'), ('"Иә"', '"Yes"')]
    assert read({"a.tsv": "kk\ten\n" + "".join(f"{a}\t{b}\n" for a, b in rows)}) == rows


def test_xliff_2_keeps_its_inline_tags(read):
    content = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="kk">
    <file><unit><segment><source><pc id="1">New</pc><ph id="2"/></source>
    <target><pc id="1">Жаңа</pc><ph id="2"/></target></segment></unit></file></xliff>"""
    tagged = '<pc id="1">{}</pc><ph id="2"/>'
    assert read({"a.xliff": content}) == [(tagged.format("Жаңа"), tagged.format("New"))]


def test_columns_can_be_chosen(read):
    assert read({"a.csv": "1,cat,kedi\n"}, "tr-en", columns=["3", "2"]) == [("kedi", "cat")]


def test_accelerators_go_but_names_stay(read):
    content = "kk\ten\nАшу (_O)\t~Open\nmy_file_name аты\t%FILE_NAME\n"
    rows = read({"a.tsv": content}, accelerators="~_")
    assert rows == [("Ашу", "Open"), ("my_file_name аты", "%FILE_NAME")]


def test_an_external_entity_is_not_read(read, write):
    secret = write("secret", "hidden")
    content = f'<!DOCTYPE tmx [<!ENTITY e SYSTEM "{secret}">]>' + TMX.replace("sure", "&e;")
    with pytest.raises(UserError, match="External entities"):
        read({"a.tmx": content})


@pytest.mark.parametrize(
    ("name", "content", "pair", "message"),
    [
        ("a.tsv", "kedi\tcat\n", "tr-en", "--columns"),
        ("a.tsv", "ru\ten\nкот\tcat\n", "kk-en", "--columns"),
        ("a.tsv", "kk\tKazakh\ten\nа\tб\tc\n", "kk-en", "both 'kk' and 'Kazakh'"),
        ("a.csv", "kk,en\nа,b\nИә, әрине,Yes\n", "kk-en", "line 3: 3 cells"),
        ("a.csv", 'kk,en\n"Иә,Yes\nа,b\n', "kk-en", "line 2: its quotation marks"),
        ("a.csv", "kk,en\nбала,child\n".encode("cp1251"), "kk-en", "line 2: .*--encoding"),
        ("a.jsonl", '{"kk": "а", "en": "b"}\n{oops\n', "kk-en", "line 2: not a JSON"),
        ("a.tmx", TMX, "ky-en", "its languages: en, kk, tr"),
        ("a.tmx", TMX[:-9], "kk-en", "not well-formed"),
        ("a.po", catalogue(pofile.write_po, "ru"), "kk-en", "English into Russian"),
        ("a.mo", b"nonsense", "kk-en", "not a whole MO"),
        ("a.xlsx", b"nonsense", "kk-en", "not a whole xlsx"),
        ("a.tsv", "", "kk-en", "starts with nothing"),
        ("a.kk", "бала\n", "kk-en", "two files"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_cannot_be_decided_is_named(read, tmp_path, name, content, pair, message):
    with pytest.raises(UserError, match=message):
        read({name: content}, pair)
    assert not (tmp_path / "out").exists()
