"""A toy corpus that a model learns in seconds, for the tests and for a quickstart without apt.

The words are Kazakh, Turkish and English; the grammar is a caricature.
"""

import random
import sys
from pathlib import Path

from fairseq_ext.corpus.folders import file_name
from fairseq_ext.corpus.outputs import new_folder, write_lines
from fairseq_ext.text.languages import Pair


def _words(entries: str) -> list[dict[str, str]]:
    return [dict(zip(("kk", "tr", "en"), e.split("/"), strict=True)) for e in entries.split()]


_PEOPLE = _words(
    "бала/çocuk/child қыз/kız/girl ана/anne/mother дос/dost/friend мұғалім/öğretmen/teacher "
    "дәрігер/doktor/doctor қонақ/konuk/guest көрші/komşu/neighbour"
)
_THINGS = _words(
    "кітап/kitap/book алма/elma/apple балық/balık/fish тас/taş/stone гүл/gül/rose ат/at/horse "
    "хат/mektup/letter қалам/kalem/pen құс/kuş/bird ағаш/ağaç/tree"
)
_QUALITIES = _words(
    "ақ/ak/white қара/kara/black қызыл/kızıl/red жаңа/yeni/new ескі/eski/old кіші/küçük/small"
)
_VERBS = _words(
    "көрді/gördü/saw алды/aldı/took сатты/sattı/sold тапты/buldu/found берді/verdi/gave"
)
_SIZES = {"dev": 60, "test": 60, "train": 1200}
_MONOLINGUAL = 300


def _sentence(chance: random.Random) -> dict[str, str]:
    person, thing, verb = map(chance.choice, (_PEOPLE, _THINGS, _VERBS))
    qualities = chance.sample(_QUALITIES, chance.randint(0, 2))
    count = chance.choice([None, None, str(chance.randint(2, 99))])
    sentence = {}
    for code in ("kk", "tr", "en"):
        phrase = " ".join(word[code] for word in [*qualities, thing])
        if code == "en":
            phrase = f"{count} {phrase}s" if count else f"the {phrase}"
            text = f"the {person[code]} {verb[code]} {phrase}."
        else:
            text = " ".join(filter(None, [person[code], count, phrase, verb[code]])) + "."
        sentence[code] = text[0].upper() + text[1:]
    return sentence


def write_corpus(out: Path) -> None:
    """kk-en, tr-en and more English, the same on every run."""
    chance = random.Random(1)
    distinct: dict[str, dict[str, str]] = {}
    while len(distinct) < sum(_SIZES.values()) + _MONOLINGUAL:
        sentence = _sentence(chance)
        distinct[sentence["en"]] = sentence
    sentences = chance.sample(list(distinct.values()), len(distinct))
    with new_folder(out) as folder:
        for split, size in _SIZES.items():
            rows, sentences = sentences[:size], sentences[size:]
            for pair in (Pair("kk", "en"), Pair("tr", "en")):
                for code in pair:
                    write_lines(folder / file_name(split, pair, code), (row[code] for row in rows))
        write_lines(folder / "mono.en", (row["en"] for row in sentences))


if __name__ == "__main__":
    write_corpus(Path(sys.argv[1]))
