"""The text of a study of one child and one parent language, at chosen sizes."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from fairseq_ext.corpus.folders import HELD_OUT, Corpus, file_name, read_split
from fairseq_ext.corpus.importing import from_mtdata
from fairseq_ext.corpus.lines import read_lines
from fairseq_ext.corpus.outputs import new_folder, write_lines, write_rows
from fairseq_ext.corpus.sampling import sample
from fairseq_ext.errors import UserError
from fairseq_ext.text.languages import Pair


@dataclass(frozen=True)
class Sizes:
    """None takes all there is."""

    child_pairs: int | None
    parent_ratio: float | None  # parent pairs for each of the child's
    held_out: int | None


def write_excerpt(
    folders: Sequence[Path], pairs: Sequence[Pair], mono: Sequence[Path], sizes: Sizes, out: Path
) -> None:
    """A corpus folder, with the parent's target side as parent.txt and other text as mono.txt."""
    corpora, (child, parent) = list(map(Corpus, folders)), pairs
    with new_folder(out) as folder:

        def copy(split: str, pair: Pair, most: int | None) -> int:
            rows = sample(lambda: read_split(corpora, split, pair, "utf-8"), most)
            files = [folder / file_name(split, pair, code) for code in pair]
            count = write_rows(files, (row[2:] for row in rows))
            if not count:
                raise UserError(
                    f"there is no {split} set for {pair} in {', '.join(map(str, folders))}. "
                    "Check --pairs; `fairseq-ext import` makes a corpus with dev and test sets."
                )
            return count

        real = copy("train", child, sizes.child_pairs)
        wanted = round(sizes.parent_ratio * real) if sizes.parent_ratio else None
        print(f"{child}: {real:,} training pairs; {parent}: {copy('train', parent, wanted):,}")
        for split in HELD_OUT:
            copy(split, child, sizes.held_out)
        english = folder / file_name("train", parent, parent.target)
        write_lines(folder / "parent.txt", read_lines(english))
        files = mono or [path for corpus in corpora for path in corpus.monolingual(child.target)]
        write_lines(folder / "mono.txt", itertools.chain.from_iterable(map(_read, files)))


def _read(path: Path) -> Iterator[str]:
    return from_mtdata.download(str(path)) if from_mtdata.is_identifier(path) else read_lines(path)
