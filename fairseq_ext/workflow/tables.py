"""A study's results, as EXP/tables.md."""

import re
import statistics
from collections.abc import Sequence
from pathlib import Path

from fairseq_ext.corpus.folders import file_name
from fairseq_ext.corpus.lines import read_lines
from fairseq_ext.corpus.manifest import open_folder
from fairseq_ext.corpus.outputs import new_file, write_lines
from fairseq_ext.corpus.overlap import overlaps
from fairseq_ext.evaluation.generated import read_generated
from fairseq_ext.evaluation.scores import Scorer
from fairseq_ext.evaluation.training_log import CONVERGED, read_curves
from fairseq_ext.text.marks import WORD_START
from fairseq_ext.workflow.study import Study

Rows = list[list[str]]


def write_tables(study: Study, out: Path) -> None:
    builders = {"segmentation": _segmentation, "overlap": _overlap, "scores": _scores}
    lines = [f"# {study.conf['scale']['title']}", "", " ".join(study.conf["study"]["note"].split())]
    for table in study.tables:
        section = study.conf[f"table {table}"]
        headings, *rows = builders[section["kind"]](study, table)
        lines += ["", f"## Table {table}: {section['title']}", ""]
        for row in (headings, ["---"] * len(headings), *rows):
            lines.append(
                "| " + " | ".join(re.sub(r"[\\|<\[*`]", r"\\\g<0>", c) for c in row) + " |"
            )
    with new_file(out) as draft:
        write_lines(draft, lines)


def _segmentation(study: Study, table: str) -> Rows:
    listed = [each.split(":") for each in study.conf["study"]["examples"].split()]
    examples = [(code, word) for code, word in listed if code in (p.source for p in study.pairs)]
    rows = [["Units", *(word for _, word in examples)]]
    for label, (data,) in study.rows(table):
        codec = open_folder(study.folder / data)[1]
        symbols = codec.vocabularies["source"].symbols
        cuts = (codec.encode_source(codec.read_source(word), code)[:-1] for code, word in examples)
        pieces = ("".join(symbols[n] + "·" for n in ids).rpartition(WORD_START)[2] for ids in cuts)
        rows.append([label, *(each.strip("·") for each in pieces)])
    return rows


def _overlap(study: Study, table: str) -> Rows:
    child, parent = (pair.source for pair in study.pairs)
    rows = [
        ["Units", "Jaccard", f"Share of {child} in {parent}", f"Of {parent} in {child}", "Paper"]
    ]
    for label, (data, *order, paper) in study.rows(table):
        most = int(study.conf["scale"]["ngrams"])
        *_, forth, back = overlaps(study.folder / data, list(map(int, order)), most)
        figures = forth["jaccard"], forth["share"], back["share"]
        rows.append([label, *(f"{figure:.2f}" for figure in figures), paper])
    return rows


def _scores(study: Study, table: str) -> Rows:
    pair = study.pairs[0]
    references = list(read_lines(study.folder / "corpus" / file_name("test", pair, pair.target)))
    rows = [["System", "BLEU", "chrF", "Dev BLEU", "Converged", "Paper's BLEU"]]
    for label, (system, *paper) in study.rows(table):
        places = study.places(system)
        outputs = (study.folder / place / "test" / "generate-test.txt" for place in places)
        scorer = Scorer(pair.target)
        scores = [
            scorer.score(read_generated(path, len(references)), references) for path in outputs
        ]
        is_ensemble = system.startswith("ensembles/")
        runs = (
            [w for w in study.words(system)[1] if w.startswith("runs/")] if is_ensemble else places
        )
        logs = [study.folder / "logs" / f"train.{run.removeprefix('runs/')}.log" for run in runs]
        dev = [max(read_curves(log).get("valid_bleu", {0: 0}).values()) for log in logs]
        converged = all(CONVERGED in log.read_text(encoding="utf-8") for log in logs)
        rows.append(
            [
                label,
                *(_spread([each[name] for each in scores]) for name in ("bleu", "chrf")),
                "" if is_ensemble else _spread(dev),
                "yes" if converged else "no",
                " ± ".join(paper),
            ]
        )
    return rows


def _spread(values: Sequence[float]) -> str:
    deviation = f" ± {statistics.stdev(values):.2f}" if len(values) > 1 else ""
    return f"{statistics.fmean(values):.2f}{deviation}"
