"""Briakou and Carpuat (2019): one child language, one parent, and a row a system."""

import math
import re
import statistics
from collections.abc import Iterator, Sequence

from fairseq_ext.corpus.folders import Corpus, read_split
from fairseq_ext.corpus.manifest import open_folder
from fairseq_ext.corpus.overlap import overlaps
from fairseq_ext.errors import UserError
from fairseq_ext.evaluation.scores import Scorer
from fairseq_ext.evaluation.significance import estimates
from fairseq_ext.evaluation.training_log import CONVERGED, read_curves
from fairseq_ext.text.marks import WORD_START
from fairseq_ext.workflow.studies.markdown import Rows, table_lines
from fairseq_ext.workflow.studies.study import Study


class Wmt19(Study):
    def configure(self) -> None:
        if len(self.pairs) != 2 or self.pairs[0].target != self.pairs[1].target:
            raise UserError("--pairs takes a child and a parent with one target: kk-en,tr-en.")
        scale = self.conf["scale"]
        for name, pair in zip(("child", "parent"), self.pairs, strict=True):
            scale[name], scale[f"reverse_{name}"] = str(pair), f"{pair.target}-{pair.source}"
        # A size such as 2x follows the amount of source text.
        relative = [key for key in scale if re.fullmatch(r"[\d.]+x", scale[key])]
        if relative and (self.folder / "corpus").is_dir():
            corpora = [Corpus(self.folder / "corpus")]
            rows = (r for pair in self.pairs for r in read_split(corpora, "train", pair, "utf-8"))
            usual = round(7 * math.sqrt(sum(len(row[2].split()) for row in rows)), -2)
            scale.update({key: str(round(float(scale[key][:-1]) * usual)) for key in relative})

    def stages(self, train_flags: Sequence[str]) -> list[list[list[str]]]:
        stages, mono = super().stages(train_flags), "corpus/mono.txt"
        if not (self.folder / mono).stat().st_size and any(mono in j for s in stages for j in s):
            raise UserError(
                f"these tables need text in {self.pairs[0].target} alone. Give it with --mono, or "
                "choose others with --tables."
            )
        return stages

    def table(self, name: str) -> Iterator[str]:
        kinds = {"segmentation": self._cuts, "overlap": self._overlap, "scores": self._scores}
        return table_lines(kinds[self.conf[f"table {name}"]["kind"]](name))

    def _cuts(self, table: str) -> Rows:
        listed = [each.split(":") for each in self.conf["study"]["examples"].split()]
        examples = [(code, w) for code, w in listed if code in (p.source for p in self.pairs)]
        rows = [["Units", *(word for _, word in examples)]]
        for label, (data,) in self.rows(table):
            codec = open_folder(self.folder / data)[1]
            symbols = codec.vocabularies["source"].symbols
            cuts = (codec.encode_source(codec.read_source(w), code)[:-1] for code, w in examples)
            pieces = ("".join(symbols[n] + "·" for n in ids).rpartition(WORD_START) for ids in cuts)
            rows.append([label, *(each[2].strip("·") for each in pieces)])
        return rows

    def _overlap(self, table: str) -> Rows:
        child, parent = (pair.source for pair in self.pairs)
        shares = f"Share of {child} in {parent}", f"Of {parent} in {child}"
        rows = [["Units", "Jaccard", *shares, "Paper"]]
        for label, (data, *order, paper) in self.rows(table):
            most = int(self.conf["scale"]["ngrams"])
            *_, forth, back = overlaps(self.folder / data, list(map(int, order)), most)
            figures = forth["jaccard"], forth["share"], back["share"]
            rows.append([label, *(f"{figure:.2f}" for figure in figures), paper])
        return rows

    def _scores(self, table: str) -> Rows:
        pair, systems = self.pairs[0], list(self.rows(table))
        scorer, references = Scorer(pair.target), self.references(pair)
        counts = [
            [scorer.count(self.translations(p)[pair], references) for p in self.places(words[0])]
            for _, words in systems
        ]
        tests = estimates(scorer.metrics["bleu"], [[c["bleu"] for c in own] for own in counts])
        rows = [
            ["System", "BLEU", "95% interval", "p", "chrF", "Dev BLEU", "Converged", "Paper's BLEU"]
        ]
        for (label, (system, *paper)), seeds, test in zip(systems, counts, tests, strict=True):
            bleu, chrf = (
                _spread([metric.value(each[name].sum(0).tolist()) for each in seeds])
                for name, metric in scorer.metrics.items()
            )
            runs = [run for place in self.places(system) for run in self.runs_of(place)]
            logs = [self.folder / "logs" / f"train.{run.removeprefix('runs/')}.log" for run in runs]
            dev = [max(read_curves(log).get("valid_bleu", {0: 0}).values()) for log in logs]
            converged = all(CONVERGED in log.read_text(encoding="utf-8") for log in logs)
            rows.append(
                [
                    *(label, bleu, f"± {test.interval:.2f}", f"{test.p:.3f}" if test.p else ""),
                    *(chrf, _spread(dev) if system.startswith("runs/") else ""),
                    *("yes" if converged else "no", " ± ".join(paper)),
                ]
            )
        return rows


def _spread(values: Sequence[float]) -> str:
    deviation = f" ± {statistics.stdev(values):.2f}" if len(values) > 1 else ""
    return f"{statistics.fmean(values):.2f}{deviation}"
