"""python benchmarks/quality.py DATA --work FOLDER: what borrowing and extending gain.

Finished experiments stay in FOLDER, so the command can be stopped and run again.
"""

import argparse
import json
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scipy.stats import spearmanr
from timing import Cost, measure_once

from fairseq_ext.corpus.folders import SPLITS, Corpus, file_name, read_split
from fairseq_ext.corpus.outputs import new_folder, write_rows
from fairseq_ext.corpus.ranking import rank
from fairseq_ext.corpus.sampling import sample
from fairseq_ext.text.languages import Pair

INDO_ARYAN = "hi-en,gu-en,bn-en,mr-en,or-en"


@dataclass
class Bench:
    corpus: Path
    work: Path

    def cut(self, child: str, size: int) -> Path:
        """The corpus with only so many of the child's training pairs."""
        out, own, corpus = self.work / f"{child}{size}", Pair(child, "en"), Corpus(self.corpus)
        if not out.exists():
            with new_folder(out) as folder:
                for split, pair in ((s, p) for s in SPLITS for p in corpus.pairs(s)):
                    rows = [row[2:] for row in read_split([corpus], split, pair, "utf-8")]
                    kept = sample(rows.__iter__, size if (split, pair) == ("train", own) else None)
                    write_rows([folder / file_name(split, pair, code) for code in pair], kept)
        return out

    def run(self, name: str, corpus: Path, pairs: str, flags: str = "", parent: str = "") -> Cost:
        command = f"extend {parent}/model" if parent else "recipe transfer"
        words = f"--corpus {shlex.quote(str(corpus))} --pairs {pairs} --out {name} {flags}"
        return measure_once(f"fairseq-ext {command} {words} >{name}.log", self.work)

    def scores(self, name: str) -> dict[str, Any]:
        results = json.loads((self.work / name / "scores/scores.json").read_bytes())
        return {result["pair"]: result for result in results}

    def chrf(self, name: str, pair: str) -> str:
        return "{chrf:.1f} ± {chrf_interval:.1f}".format(**self.scores(name)[pair])


def borrowing(bench: Bench) -> None:
    for name, corpus, child, relatives in (
        ("kk3000", bench.cut("kk", 3000), "kk-en", "tr-en"),
        ("kk", bench.corpus, "kk-en", "tr-en"),
        ("pa", bench.corpus, "pa-en", INDO_ARYAN),
    ):
        bench.run(f"{name}.with", corpus, f"{child},{relatives}")
        bench.run(f"{name}.alone", corpus, child)
        scores = (bench.chrf(f"{name}.{kind}", child) for kind in ("with", "alone"))
        print("| {} | {} | {} |".format(name, *scores), flush=True)


def extending(bench: Bench) -> None:
    evenly = "-- --finish-share 0 --pair-sampling uniform --best-checkpoint-metric chrf_mean"
    for name, child, old, flags in (
        ("kk", "kk-en", "tr-en", ""),
        ("pa", "pa-en", INDO_ARYAN, evenly),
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
            bench.run(name, corpus, f"{pair},{each.pair}", f"--script {each.script} {short}")
            gains.append(bench.scores(name)[pair]["chrf"] - alone)
        cells = [f"{r.language} {r.score}: {g:+.1f}" for r, g in zip(chosen, gains, strict=True)]
        agreement = spearmanr([each.score for each in chosen], gains).statistic
        print(f"| {child} | {alone:.1f} | {' | '.join(cells)} | {agreement:.1f} |", flush=True)


def main() -> None:
    jobs = {job.__name__: job for job in (borrowing, extending, ranking)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="has libreoffice-ui")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--jobs", nargs="+", choices=jobs, default=list(jobs))
    args = parser.parse_args()
    for name in args.jobs:
        jobs[name](Bench(args.data.absolute() / "libreoffice-ui", args.work.absolute()))


if __name__ == "__main__":
    main()
