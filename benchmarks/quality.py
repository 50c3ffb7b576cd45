"""python benchmarks/quality.py DATA --work FOLDER: what the presets, relatives and extending gain.

Finished experiments stay in FOLDER, so the command can be stopped and run again.
"""

import argparse
import json
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import baseline
from corpora import cut, family, rows
from scipy.stats import spearmanr
from timing import Cost, measure_once

from fairseq_ext.corpus.lines import read_lines
from fairseq_ext.corpus.ranking import rank
from fairseq_ext.evaluation.scores import Scorer
from fairseq_ext.text.languages import Pair

MINUTES = 30
SCORES = "{bleu:.1f} ± {bleu_interval:.1f} | {chrf:.1f} ± {chrf_interval:.1f}"


@dataclass
class Bench:
    data: Path
    work: Path

    @property
    def corpus(self) -> Path:
        return self.data / "libreoffice-ui"

    def cut(self, child: str, size: int) -> Path:
        return cut(self.corpus, Pair(child, "en"), size, self.work)

    def run(self, name: str, corpus: Path, pairs: str, flags: str = "", parent: str = "") -> Cost:
        command = f"extend {parent}/model" if parent else "recipe transfer"
        words = f"--corpus {shlex.quote(str(corpus))} --pairs {pairs} --out {name} {flags}"
        return measure_once(f"fairseq-ext {command} {words} >{name}.log", self.work)

    def scores(self, name: str) -> dict[str, Any]:
        results = json.loads((self.work / name / "scores/scores.json").read_bytes())
        return {result["pair"]: result for result in results}

    def chrf(self, name: str, pair: str) -> str:
        return "{chrf:.1f} ± {chrf_interval:.1f}".format(**self.scores(name)[pair])


def best(bench: Bench) -> None:
    """The peer has no tags for target languages, so into Kazakh it gets that pair alone."""
    for name, corpus, ours, peers, script in (
        ("en-kk", bench.corpus, "en-kk,en-tr", "en-kk", "original"),
        ("or", bench.data / "bible", family("or"), family("or"), "devanagari"),
    ):
        job = baseline.Job(corpus, peers, script, bench.work / f"{name}.stock")
        updates = baseline.updates_in(job, MINUTES)
        found = list(read_lines(baseline.train_for(job, updates)))
        references = [row[1] for row in rows(corpus, "test", job.pair)]
        scores = Scorer(job.pair.target).score(found, references)
        print(f"| {name}, stock | {updates:,} updates | {SCORES.format(**scores)} |", flush=True)
        cost = bench.run(f"{name}.best", corpus, ours, f"--minutes {MINUTES}")
        scores = bench.scores(f"{name}.best")[str(job.pair)]
        print(f"| {name}, best | {cost} | {SCORES.format(**scores)} |", flush=True)


def borrowing(bench: Bench) -> None:
    for name, corpus, pairs in (
        ("kk3000", bench.cut("kk", 3000), "kk-en,tr-en"),
        ("kk", bench.corpus, "kk-en,tr-en"),
        ("pa", bench.corpus, family("pa")),
    ):
        child = pairs.partition(",")[0]
        scores = []
        for length, flags in (("", ""), (".longer", "--updates 3000")):
            for kind, own in (("with", pairs), ("alone", child)):
                bench.run(f"{name}.{kind}{length}", corpus, own, flags)
                scores.append(bench.chrf(f"{name}.{kind}{length}", child))
        print(f"| {name} | {' | '.join(scores)} |", flush=True)


def extending(bench: Bench) -> None:
    evenly = "-- --finish-share 0 --pair-sampling uniform --best-checkpoint-metric chrf_mean"
    for name, child, old, flags in (
        ("kk", "kk-en", "tr-en", ""),
        ("pa", *family("pa").split(",", 1), evenly),
    ):
        bench.run(f"{name}.parent", bench.corpus, old, flags)
        for kind, parent in (("with", ""), ("extended", f"{name}.parent")):
            cost = bench.run(f"{name}.{kind}", bench.corpus, f"{child},{old}", parent=parent)
            now, before = (bench.scores(f"{name}.{each}") for each in (kind, "parent"))
            changes = ", ".join(f"{now[p]['chrf'] - before[p]['chrf']:+.1f}" for p in before)
            score = bench.chrf(f"{name}.{kind}", child)
            print(f"| {name}, {kind} | {cost} | {score} | {changes} |", flush=True)


def ranking(bench: Bench) -> None:
    """The first, third, sixth and ninth language of each ranking."""
    short = "--updates 800 -- --max-tokens 1000"
    for child in ("pa", "mr", "kn"):
        corpus, pair = bench.cut(child, 1000), f"{child}-en"
        bench.run(f"{child}.1000", corpus, pair, short)
        alone, ranked = bench.scores(f"{child}.1000")[pair]["chrf"], rank([corpus], child, "utf-8")
        chosen, gains = [ranked[place] for place in (0, 2, 5, 8)], []
        for each in chosen:
            name = f"{child}.1000.{each.language}"
            flags = f"--script {each.script} {short} --finish-share 0.3"
            bench.run(name, corpus, f"{pair},{each.pair}", flags)
            gains.append(bench.scores(name)[pair]["chrf"] - alone)
        cells = [f"{r.language} {r.score}: {g:+.1f}" for r, g in zip(chosen, gains, strict=True)]
        agreement = spearmanr([each.score for each in chosen], gains).statistic
        print(f"| {child} | {alone:.1f} | {' | '.join(cells)} | {agreement:.1f} |", flush=True)


def main() -> None:
    jobs = {job.__name__: job for job in (best, borrowing, extending, ranking)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="has libreoffice-ui and bible")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--jobs", nargs="+", choices=jobs, default=list(jobs))
    args = parser.parse_args()
    for name in args.jobs:
        jobs[name](Bench(args.data.absolute(), args.work.absolute()))


if __name__ == "__main__":
    main()
