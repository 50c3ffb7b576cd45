"""Khatri, Saini and Bhattacharyya (2021): families of languages, and a row a language."""

import functools
import statistics
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from fairseq_ext.corpus.folders import Corpus
from fairseq_ext.corpus.manifest import open_folder
from fairseq_ext.corpus.overlap import overlaps
from fairseq_ext.errors import UserError
from fairseq_ext.evaluation.metrics import LABELS, Counts, Metric
from fairseq_ext.evaluation.scores import Scorer
from fairseq_ext.evaluation.significance import estimates
from fairseq_ext.text.languages import Pair
from fairseq_ext.workflow.studies.markdown import Rows, table_lines
from fairseq_ext.workflow.studies.study import Study
lazy from fairseq_ext.evaluation.amfm import amfm_metrics
lazy from fairseq_ext.evaluation.identification import Identifier

_EACH = "{xx}"  # a row or a word with this stands once for each language
_SIGNIFICANT = 0.05
Column = dict[Pair, list[dict[str, Counts]]]  # of each seed, by metric


class Wat21(Study):
    def configure(self) -> None:
        codes, scale = [pair.source for pair in self.pairs], self.conf["scale"]
        self._families = {
            name: [code for code in codes if code in members.split()]
            for name, members in self.conf["families"].items()
        }
        if len({pair.target for pair in self.pairs}) > 1 or not all(self._families.values()):
            raise UserError(
                "--pairs takes languages of both families with one target, such as hi-en,ta-en."
            )
        scale["target"] = target = self.pairs[0].target
        for name, own in {"all": codes, **self._families}.items():
            scale[name] = ",".join(f"{code}-{target}" for code in own)
            scale[f"reverse_{name}"] = ",".join(f"{target}-{code}" for code in own)
            updates = int(scale["updates"]) * len(own) / len(codes)
            scale[f"equal_{name}"] = str(max(round(updates), 1))
        for section in self.conf.sections():
            for key, row in self.conf.items(section, raw=True):
                if _EACH in key:
                    del self.conf[section][key]
                    for code in codes:
                        self.conf[section][key.replace(_EACH, code)] = row.replace(_EACH, code)
                elif _EACH in row:
                    self.conf[section][key] = " ".join(row.replace(_EACH, code) for code in codes)

    def table(self, name: str) -> Iterator[str]:
        kinds = {"sizes": self._sizes, "overlap": self._overlap, "scores": self._scores}
        return kinds[self.conf[f"table {name}"]["kind"]](name)

    def _paper(self, key: str) -> dict[str, str]:
        return dict(each.split(":") for each in self.conf["paper"].get(key, "").split())

    def _sizes(self, table: str) -> Iterator[str]:
        ((_, (data,)),) = self.rows(table)
        rows = [["Pair", "Training pairs", "Dev", "Test", "Paper, millions"]]
        for pair, facts in open_folder(self.folder / data)[0].pairs.items():
            sizes = (f"{facts.lines[split]:,}" for split in ("train", "dev", "test"))
            rows.append([str(pair), *sizes, self._paper("sizes").get(pair.source, "")])
        return table_lines(rows)

    def _overlap(self, table: str) -> Iterator[str]:
        codes = [pair.source for pair in self.pairs]
        for label, (data, figure) in self.rows(table):
            found = overlaps(self.folder / data, [], 0)
            shares = {(row["language"], row["other"]): 100 * row["share"] for row in found}
            kin = {
                key: any(set(key) <= set(members) for members in self._families.values())
                for key in shares
            }
            means = {
                where: statistics.fmean(values)
                for where, wanted in (("within a family", True), ("across families", False))
                if (values := [shares[key] for key in shares if kin[key] == wanted])
            }
            summary = ", ".join(f"{mean:.1f}% {where}" for where, mean in means.items())
            yield from (f"### {label}", "", f"![{label}]({figure})", "", f"Mean: {summary}.", "")
            cells = {key: f"{share:.1f}" for key, share in shares.items()}
            rows = [[one, *(cells.get((one, other), "") for other in codes)] for one in codes]
            yield from (*table_lines([["", *codes], *rows]), "")

    @functools.cached_property
    def _amfm(self) -> dict[str, Metric]:
        corpus = Corpus(self.folder / "corpus")
        return amfm_metrics(corpus.files_in(self.pairs[0].target, ["train"]))

    def _scores(self, table: str) -> Iterator[str]:
        """A block for each metric. The first column is the baseline, and its pairs are the rows."""
        names, systems = self.conf[f"table {table}"]["metrics"].split(), dict(self.rows(table))
        places = {
            k: [p for word in words for p in self.places(word)] for k, words in systems.items()
        }
        first = next(iter(places.values()))
        identifier: Any = None
        if "wrong_language" in names:
            identifier = Identifier(self.folder / self.needs(first[0])[0])
        scorers = {}
        for pair in (
            pair for place in first for own in self.tested(place).values() for pair in own
        ):
            fitted = dict(self._amfm) if "amfm" in names else {}
            fitted |= identifier.metrics(pair.target) if identifier else {}
            scorers[pair] = Scorer(pair.target, False, names, self.references(pair), fitted)
        columns: dict[str, Column] = {label: {pair: [] for pair in scorers} for label in places}
        for label, column in columns.items():
            for place in places[label]:
                for pair, lines in self.translations(place).items():
                    if pair in scorers:
                        column[pair].append(scorers[pair].count(lines, self.references(pair)))
        for name, metric in next(iter(scorers.values())).metrics.items():
            yield from (f"### {LABELS[name]}", "")
            yield from (*table_lines(self._block(name, metric, columns)), "")

    def _block(self, name: str, metric: Metric, columns: Mapping[str, Column]) -> Rows:
        pairs = list(next(iter(columns.values())))
        groups: dict[str, Sequence[Pair]] = {str(pair): [pair] for pair in pairs}
        for family, codes in self._families.items():
            groups[f"Mean, {family.upper()}"] = [pair for pair in pairs if set(pair) & set(codes)]
        groups["Mean"] = pairs
        paper = {k: found for k in columns if (found := self._paper(f"{name} {k}"))}
        rows = [["Pair", *columns, *(f"Paper: {label}" for label in paper)]]
        number = f"{{:.{metric.digits}f}}".format
        for label, group in groups.items():
            systems = [[seed[name] for p in group for seed in own[p]] for own in columns.values()]
            ours = [
                f"{number(e.score)} ± {number(e.interval)}" + " †" * ((e.p or 1) < _SIGNIFICANT)
                for e in estimates(metric, systems)
            ]
            theirs = [
                number(statistics.fmean(float(figures[p.source]) for p in group))
                if all(str(p) == f"{p.source}-en" and p.source in figures for p in group)
                else ""
                for figures in paper.values()
            ]
            rows.append([label, *ours, *theirs])
        return rows
