"""The order of `fairseq-ext import`'s steps."""

import contextlib
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fairseq_ext.corpus.folders import HELD_OUT, SPLITS, Corpus, file_name, read_split
from fairseq_ext.corpus.importing.accelerators import accelerator_remover
from fairseq_ext.corpus.importing.discovery import discover
from fairseq_ext.corpus.importing.found import Options
from fairseq_ext.corpus.importing.splitting import Dealer, usual_size
from fairseq_ext.corpus.importing.spool import Spool
from fairseq_ext.corpus.outputs import draft_ending, new_file, write_rows
from fairseq_ext.errors import UserError
from fairseq_ext.text.languages import Pair

_SPLIT_IN_NAME = re.compile(r"(?<![a-z])(dev|valid|validation|test)(?![a-z])")
Spools = dict[Pair, dict[str, list[Spool]]]


@dataclass
class Outcome:
    lines: Counter[str] = field(default_factory=Counter)  # by split
    incomplete: int = 0
    repeats: int = 0  # training pairs left out for having a dev or test sentence


def import_files(
    paths: Sequence[Path], pairs: Sequence[Pair], out: Path, options: Options
) -> dict[Pair, Outcome]:
    """Add the pairs to the corpus folder `out`, in which no file is changed."""
    # One set of files serves both directions.
    pairs = [pair for n, pair in enumerate(pairs) if pair[::-1] not in pairs[:n]]
    corpora = [Corpus(out)] if out.exists() else []
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(draft_ending(out), ".", out.parent) as scratch:
        spools = _gather(paths, pairs, corpora, Path(scratch), options)
        dealer = _dealer(corpora, spools)
        outcomes = {pair: Outcome() for pair in pairs}
        sets: dict[tuple[Pair, str], Iterable[Sequence[str]]] = {}
        for pair, by_split in spools.items():
            outcomes[pair].incomplete = sum(
                s.incomplete for each in by_split.values() for s in each
            )
            sets.update({(pair, split): _rows(each) for split, each in by_split.items()})
            if train := by_split.get("train"):
                sizes = _sizes(pair, by_split, corpora, options)
                made = dealer.deal(pair, _rows(train), sizes)
                sets.update({(pair, split): rows for split, rows in made.items()})
                outcomes[pair].repeats = sum(s.count for s in train) - sum(map(len, made.values()))

        with contextlib.ExitStack() as drafts:
            for (pair, split), rows in sets.items():
                if split == "train":
                    rows = (row for row in rows if not dealer.is_held_out(pair, row))
                files = [
                    drafts.enter_context(new_file(out / file_name(split, pair, c))) for c in pair
                ]
                outcomes[pair].lines[split] = count = write_rows(files, rows)
                if split == "train":
                    outcomes[pair].repeats -= count
                    if not count:
                        raise UserError(
                            f"every {pair} pair repeats a dev or test sentence, so none is left "
                            "for training. Give more text, or a smaller --dev-size and --test-size."
                        )
    return outcomes


def _rows(spools: Iterable[Spool]) -> Iterator[list[str]]:
    return (row for spool in spools for row in spool)


def _has(corpora: Sequence[Corpus], split: str, pair: Pair) -> bool:
    return any(corpus.files(split, pair) for corpus in corpora)


def _gather(
    paths: Sequence[Path],
    pairs: Sequence[Pair],
    corpora: Sequence[Corpus],
    scratch: Path,
    options: Options,
) -> Spools:
    tidy = accelerator_remover(options.accelerators) if options.accelerators else str
    spools: Spools = {pair: defaultdict(list) for pair in pairs}
    certain = set()
    for number, (path, pair, found) in enumerate(discover(paths, pairs, options)):
        spool = Spool(scratch / str(number))
        spool.add(found, tidy)
        named = _SPLIT_IN_NAME.search(path.name.lower())
        split = "train" if not named else "test" if named[1] == "test" else "dev"
        if options.split or found.split:
            certain.add(pair)
        if spool.count:
            spools[pair][options.split or found.split or split].append(spool)

    for pair, by_split in spools.items():
        if not by_split:
            raise UserError(
                f"no text in both {pair.source} and {pair.target} was found in "
                f"{', '.join(map(str, paths[:4]))}. Add such a file, or leave {pair} out."
            )
        # A lone test.tsv is all the text there is, whatever its name.
        if not ("train" in by_split or pair in certain or _has(corpora, "train", pair)):
            spools[pair] = {"train": [spool for each in by_split.values() for spool in each]}
        for split in spools[pair]:
            if _has(corpora, split, pair):
                raise UserError(
                    f"{corpora[0].folder} has a {pair} {split} set already. Import into another "
                    "folder: `prepare` and the recipes take several."
                )
    return spools


def _dealer(corpora: Sequence[Corpus], spools: Spools) -> Dealer:
    dealer = Dealer()
    for corpus in corpora:
        for split in SPLITS:
            for pair in corpus.pairs(split):
                rows = read_split([corpus], split, pair, "utf-8")
                dealer.note(split, pair, (row[2:] for row in rows))
    for pair, by_split in spools.items():
        for split in HELD_OUT:
            dealer.note(split, pair, _rows(by_split.get(split, [])))
    return dealer


def _sizes(
    pair: Pair, by_split: dict[str, list[Spool]], corpora: Sequence[Corpus], options: Options
) -> dict[str, int]:
    total = sum(spool.count for spool in by_split["train"])
    given = {"dev": options.dev_size, "test": options.test_size}
    return {
        split: usual_size(split, total) if size is None else size
        for split, size in given.items()
        if split not in by_split and not _has(corpora, split, pair)
    }
