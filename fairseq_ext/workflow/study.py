"""A paper's tables as rows of configuration, and the jobs that they need.

A row that mentions data/NAME or runs/NAME.SEED depends on it, so shared work is done once.
"""

import configparser
import functools
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from fairseq_ext.corpus.folders import Corpus, read_split
from fairseq_ext.corpus.preparing.units import size_for
from fairseq_ext.errors import UserError
from fairseq_ext.text.languages import parse_pairs

_SECTIONS = {"data": ("data", "synthetic"), "runs": ("systems",), "ensembles": ("ensembles",)}
_MENTION = re.compile(r"(data|runs|ensembles)/[\w.-]+")
_KINDS = {"data": "prepare", "synthetic": "synthesise", "systems": "train", "ensembles": "ensemble"}


class Study:
    def __init__(
        self,
        conf: Sequence[Path],
        pairs: str,
        folder: Path,
        tables: list[str] | None,
        seeds: int | None,
    ) -> None:
        self.folder, self.pairs = folder, parse_pairs(pairs)
        if len(self.pairs) != 2 or self.pairs[0].target != self.pairs[1].target:
            raise UserError("--pairs takes a child and a parent with one target: kk-en,tr-en.")
        self._files = configparser.ConfigParser(
            delimiters=["="], interpolation=configparser.ExtendedInterpolation()
        )
        self._files.optionxform = str  # type: ignore[assignment, method-assign]
        self._files.read(conf, encoding="utf-8")
        scale = self._files["scale"]
        for name, pair in zip(("child", "parent"), self.pairs, strict=True):
            scale[name], scale[f"reverse_{name}"] = str(pair), f"{pair.target}-{pair.source}"
        self.seeds = seeds or int(scale["seeds"])
        self.excerpt_flags = scale["excerpt"]
        known = [name.split()[1] for name in self._files if name.startswith("table ")]
        if unknown := set(tables or []) - set(known):
            raise UserError(f"--tables has no {min(unknown)!r}. Choose from {','.join(known)}.")
        self.tables = [table for table in known if table in (tables or known)]

    @functools.cached_property
    def conf(self) -> configparser.ConfigParser:
        """A size such as 2x is that many times the vocabulary that suits the source text."""
        scale = self._files["scale"]
        if relative := [key for key in scale if re.fullmatch(r"[\d.]+x", scale[key])]:
            corpora = [Corpus(self.folder / "corpus")]
            rows = (
                row for pair in self.pairs for row in read_split(corpora, "train", pair, "utf-8")
            )
            usual = size_for(sum(len(row[2].split()) for row in rows))
            scale.update({key: str(round(float(scale[key][:-1]) * usual)) for key in relative})
        return self._files

    def rows(self, table: str) -> Iterator[tuple[str, list[str]]]:
        section = self.conf[f"table {table}"]
        return (
            (label, section[label].split()) for label in section if label not in ("title", "kind")
        )

    def places(self, word: str) -> list[str]:
        """The folders behind a table's cell. A system has one for each seed."""
        if word.startswith("runs/"):
            return [f"{word}.{seed}" for seed in range(1, self.seeds + 1)]
        return [word] if _MENTION.fullmatch(word) else []

    def words(self, place: str) -> tuple[str, list[str]]:
        """The section that defines a folder, and its row there."""
        parent, name = place.partition(".")[0].split("/")
        section = next(each for each in _SECTIONS[parent] if name in self.conf[each])
        return section, shlex.split(self.conf[section][name])

    def _needs(self, place: str) -> list[str]:
        return [match[0] for word in self.words(place)[1] if (match := _MENTION.match(word))]

    def _depth(self, place: str) -> int:
        return 1 + max(map(self._depth, self._needs(place)), default=0)

    def stages(self, train_flags: Sequence[str]) -> list[list[list[str]]]:
        """Jobs for recipes/lib/job.sh. Those of a stage need only the stages before it."""
        cells = (word for table in self.tables for _, row in self.rows(table) for word in row)
        wanted = [place for word in cells for place in self.places(word)]
        for place in wanted:
            wanted += self._needs(place)
        if not (self.folder / "corpus/mono.txt").stat().st_size and any(
            "corpus/mono.txt" in self.words(place)[1] for place in wanted
        ):
            raise UserError(
                f"these tables need text in {self.pairs[0].target} alone. Give it with --mono, or "
                "choose others with --tables."
            )
        stages: dict[int, list[list[str]]] = {}
        for place in dict.fromkeys(wanted):
            section, words = self.words(place)
            if section == "systems":
                common = shlex.split(self.conf["scale"]["train"], comments=True)
                words = [
                    words[0],
                    *common,
                    *words[1:],
                    "--seed",
                    place.rpartition(".")[2],
                    *train_flags,
                ]
            stages.setdefault(self._depth(place), []).append([_KINDS[section], place, *words])
        return [stages[depth] for depth in sorted(stages)]
