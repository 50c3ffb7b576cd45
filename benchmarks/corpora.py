"""The benchmarks' corpora: their rows, and copies with a smaller child."""

from pathlib import Path

from fairseq_ext.corpus.folders import SPLITS, Corpus, file_name, read_split
from fairseq_ext.corpus.outputs import new_folder, write_rows
from fairseq_ext.corpus.sampling import sample
from fairseq_ext.text.languages import Pair


def family(child: str) -> str:
    """An Indo-Aryan language's pair, and then those of the others."""
    codes = dict.fromkeys([child, "hi", "gu", "bn", "mr", "or", "pa"])
    return ",".join(f"{code}-en" for code in codes)


def rows(corpus: Path, split: str, pair: Pair) -> list[tuple[str, str]]:
    return [row[2:] for row in read_split([Corpus(corpus)], split, pair, "utf-8")]


def cut(corpus: Path, child: Pair, size: int, work: Path) -> Path:
    """The corpus with only so many of the child's training pairs."""
    out = work / f"{corpus.name}.{child.source}{size}"
    if not out.exists():
        with new_folder(out) as folder:
            for split, pair in ((s, p) for s in SPLITS for p in Corpus(corpus).pairs(s)):
                most = size if (split, pair) == ("train", child) else None
                kept = sample(rows(corpus, split, pair).__iter__, most)
                write_rows([folder / file_name(split, pair, code) for code in pair], kept)
    return out
