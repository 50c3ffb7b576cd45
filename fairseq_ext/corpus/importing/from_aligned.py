"""Pairs from text files that are aligned line by line."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from fairseq_ext.corpus.importing.found import Found
from fairseq_ext.corpus.lines import COMPRESSED, read_aligned, suffix_of
from fairseq_ext.corpus.survey import refuse_swapped, sides_by_script
from fairseq_ext.errors import UserError
from fairseq_ext.text.languages import Pair, recognise

_SAMPLE = 2000


def match_files(
    paths: Sequence[Path], pairs: Sequence[Pair]
) -> tuple[list[tuple[Pair, Path, Path]], list[Path]]:
    """Files whose paths differ only in a language's name or code, and the files left over."""
    codes = {code for pair in pairs for code in pair}
    groups: defaultdict[tuple[str, str], dict[str, Path]] = defaultdict(dict)
    for path in paths:
        plain = str(path.with_suffix("") if path.suffix.lower() in COMPRESSED else path).lower()
        for word in reversed(list(re.finditer(r"[^\W\d_]+(?:_[a-z]{4}\b)?", plain))):
            if (found := recognise(word[0])) and found.code in codes:
                groups[plain[: word.start()], plain[word.end() :]].setdefault(found.code, path)
                break
    matched = [
        (pair, group[pair.source], group[pair.target])
        for group in groups.values()
        for pair in pairs
        if group.keys() >= set(pair)
    ]
    used = {path for _, *files in matched for path in files}
    return matched, [path for path in paths if path not in used]


def _sample(first: Path, second: Path, encoding: str) -> list[tuple[str, str]]:
    return list(itertools.islice(read_aligned(first, second, encoding), _SAMPLE))


def read_files(
    pair: Pair, source: Path, target: Path, encoding: str, split: str | None = None
) -> Found:
    def rows() -> Iterator[tuple[str, str]]:
        refuse_swapped(pair, (source, target), _sample(source, target, encoding))
        yield from read_aligned(source, target, encoding)

    return Found(f"{source} and {target}", rows(), split=split)


def read_unnamed(paths: Sequence[Path], pairs: Sequence[Pair], encoding: str) -> Found:
    """Two files whose names do not pair up, if their scripts tell them apart."""
    pair = pairs[0]
    endings = [recognise(suffix_of(path)[1:]) for path in paths if len(suffix_of(path)) == 3]
    if len(paths) == 2 and len(pairs) == 1 and all(e and e.code in pair for e in endings):
        named = [suffix_of(path)[1:] for path in paths]
        order = (
            (named.index(pair.source), named.index(pair.target))
            if set(named) == set(pair)
            else None
        )
        if order := order or sides_by_script(pair, _sample(paths[0], paths[1], encoding)):
            return read_files(pair, paths[order[0]], paths[order[1]], encoding)
    raise UserError(
        f"cannot tell the format or the language of {', '.join(map(str, paths[:4]))}. Give aligned "
        f"text as two files, such as text.{pair.source} and text.{pair.target}; other files end in "
        ".tsv, .csv, .xlsx, .jsonl, .tmx, .xlf, .po or .mo."
    )
