"""First pass: clean, filter, mask and tokenise the training pairs."""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from fairseq_ext.corpus.filters import PairFilter
from fairseq_ext.corpus.folders import Corpus, file_name, read_split
from fairseq_ext.corpus.keys import digest
from fairseq_ext.corpus.outputs import write_lines
from fairseq_ext.corpus.parallel import chunks, parallel_map
from fairseq_ext.corpus.tables.cells import append_rows
from fairseq_ext.text.casing import CaseCounts
from fairseq_ext.text.cleaning import clean
from fairseq_ext.text.languages import Pair
from fairseq_ext.text.marks import SLOTS
from fairseq_ext.text.spans import mask_pair
from fairseq_ext.text.tokenising import Tokeniser

Job = tuple[Pair, list[tuple[Path, int, str, str]]]
# A reason to drop the pair, or its digest with its two tokenised sides.
Verdict = str | tuple[int, str, str]


class _Worker:
    def __init__(self, filters: Mapping[Pair, PairFilter], scripts: Mapping[str, str]) -> None:
        self._filters = filters
        self._tokenisers = {code: Tokeniser(code, script) for code, script in scripts.items()}

    def __call__(self, job: Job) -> list[Verdict]:
        pair, rows = job
        return [self._judge(pair, clean(source), clean(target)) for _, _, source, target in rows]

    def _judge(self, pair: Pair, source: str, target: str) -> Verdict:
        if reason := self._filters[pair].reason(source, target):
            return reason
        identity = digest(f"{source}\t{target}".encode())
        source, target = mask_pair(source, target, len(SLOTS), every_source_span=False)
        return (
            identity,
            self._tokenisers[pair.source](source),
            self._tokenisers[pair.target](target),
        )


class Selection:
    """Writes the kept pairs to `scratch`, and the dropped ones to `log`."""

    def __init__(self, scratch: Path, log: Path) -> None:
        self._scratch = scratch
        self._log = log
        self.kept: Counter[Pair] = Counter()
        self.dropped: defaultdict[Pair, Counter[str]] = defaultdict(Counter)
        self.cases: defaultdict[str, CaseCounts] = defaultdict(CaseCounts)

    def path(self, pair: Pair, code: str) -> Path:
        return self._scratch / file_name("train", pair, code)

    def run(
        self,
        corpora: Sequence[Corpus],
        filters: Mapping[Pair, PairFilter],
        scripts: Mapping[str, str],
        encoding: str,
    ) -> None:
        def jobs() -> Iterator[Job]:
            for pair in filters:
                rows = read_split(corpora, "train", pair, encoding)
                yield from ((pair, c) for c in chunks(rows, lambda row: len(row[2]) + len(row[3])))

        append_rows(self._log, [["reason", "pair", "file", "line", "source", "target"]])
        seen: set[int] = set()
        current = None
        for job, verdicts in parallel_map(functools.partial(_Worker, filters, scripts), jobs()):
            if job[0] != current:
                current, seen = job[0], set()
            self._record(job, verdicts, seen if filters[current].judge_quality else None)

    def _record(self, job: Job, verdicts: Sequence[Verdict], seen: set[int] | None) -> None:
        pair, rows = job
        kept, log = [], []
        for (path, number, *sides), verdict in zip(rows, verdicts, strict=True):
            if isinstance(verdict, str) or (seen is not None and verdict[0] in seen):
                reason = verdict if isinstance(verdict, str) else "duplicate"
                self.dropped[pair][reason] += 1
                log.append([reason, str(pair), str(path), str(number), *sides])
            else:
                kept.append(verdict[1:])
                if seen is not None:
                    seen.add(verdict[0])
        self.kept[pair] += len(kept)
        append_rows(self._log, log)
        for column, code in enumerate(pair):
            lines = [sides[column] for sides in kept]
            write_lines(self.path(pair, code), lines, "a")
            self.cases[code].add(lines)
