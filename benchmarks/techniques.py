"""python benchmarks/techniques.py DATA --work FOLDER: what each technique of the best preset adds.

Each row adds one to the row before, in short runs on a small child. Finished runs stay in FOLDER.
"""

import argparse
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from corpora import cut, family, rows
from timing import PLUGIN, measure_once

from fairseq_ext.corpus.folders import Corpus
from fairseq_ext.corpus.lines import read_lines
from fairseq_ext.corpus.outputs import write_lines
from fairseq_ext.decoding.translator import Translator
from fairseq_ext.evaluation.scores import Scorer
from fairseq_ext.text.languages import Pair, parse_pairs
from fairseq_ext.workflow.plan import Preset

BEST = Preset(Path(__file__).parents[1] / "recipes/transfer/conf/best.ini")
UPDATES = 1500
# In the order of the rows, with the flags that switch each off.
FIRST_ROUND = {
    "Weight on the child": "--pair-sampling concat",
    "A finish on it": "--finish-share 0",
    "Cutting units at random": "--split-source 0 --split-target 0",
    "Joining short pairs": "--join-share 0",
    "Word dropout": "--hide-target 0",
}
TASKS = {
    "kk": ("libreoffice-ui", "kk-en,tr-en", 3000),
    "or": ("bible", family("or"), 1500),
}


@dataclass
class Ladder:
    corpus: Path
    pairs: list[Pair]
    work: Path

    def make(self, out: str, command: str) -> str:
        measure_once(f"rm -rf {out}; fairseq-ext {command} --out {out}", self.work)
        return out

    def prepare(self, *pairs: Pair) -> str:
        names = ",".join(map(str, pairs))
        return self.make(names, f"prepare {shlex.quote(str(self.corpus))} --pairs {names}")

    def train(self, name: str, data: str, flags: str = "") -> str:
        own = [*BEST.words("sizes", "tiny"), *BEST.words("variation"), *flags.split()]
        words = shlex.join(BEST.flags(self.work / data, UPDATES, [*own, "--disable-validation"]))
        saving = f"--save-dir {name}.run >>{name}.log"
        measure_once(f"fairseq-train {data} {PLUGIN} {words} {saving}", self.work)
        return self.make(name, f"pack {data} {name}.run/checkpoint_last.pt")

    def models(self, mono: list[Path]) -> Iterator[tuple[str, str]]:
        """Each row's label and model folder."""
        child, data, off = self.pairs[0], self.prepare(*self.pairs), list(FIRST_ROUND.values())
        yield "The child alone", self.train("alone", self.prepare(child), " ".join(off))
        for number, label in enumerate(["Relatives, concatenated", *FIRST_ROUND]):
            yield label, (first := self.train(f"first{number}", data, " ".join(off[number:])))
        start = f"--start-from {first}/model.pt --seed"
        yield "As many updates again", self.train("longer", data, f"{start} 2")
        reverse = self.train("reverse", self.prepare(Pair(child.target, child.source)))
        text = shlex.join(map(str, mono))
        command = f"backtranslate {data} --model {reverse} --ratio 3 --beam 1 --mono {text}"
        untagged = self.make("untagged.data", command)
        yield "Back-translation in those", self.train("untagged", untagged, f"{start} 2")
        tagged = self.make("tagged.data", f"{command} --tag")
        yield "A tag on it", self.train("tagged", tagged, f"{start} 2")
        weights = "tagged/model.pt untagged/model.pt"
        yield "An ensemble of the last two", self.make("both", f"pack tagged {weights}")
        yield "A tuned length penalty", self.make("chosen", f"choose {data} both")

    def counts(self, model: str, corpus: Path, split: str) -> np.ndarray:
        sources, references = zip(*rows(corpus, split, self.pairs[0]), strict=True)
        kept = self.work / f"{model}.{corpus.name}.{split}"
        if not kept.exists():
            write_lines(kept, Translator.load(self.work / model).translate(sources, *self.pairs[0]))
        return Scorer("en").count(list(read_lines(kept)), references)["chrf"]


def chrf(counts: np.ndarray) -> float:
    return Scorer("en").metrics["chrf"].value(counts.sum(0).tolist())


def gain(counts: np.ndarray, before: np.ndarray) -> str:
    """With half its 95% interval, from resampling the same lines of both."""
    draws = np.random.default_rng(1).integers(len(counts), size=(1000, len(counts)))
    low, high = np.percentile([chrf(counts[d]) - chrf(before[d]) for d in draws], [2.5, 97.5])
    return f"{chrf(counts) - chrf(before):+.1f} ± {(high - low) / 2:.1f}"


def run(data: Path, work: Path, name: str) -> None:
    folder, pairs, size = TASKS[name]
    corpus, (child, *relatives) = data / folder, parse_pairs(pairs)
    ladder = Ladder(cut(corpus, child, size, work), [child, *relatives], work / f"ladder.{name}")
    sides = [Corpus(corpus).files("train", pair)[1] for pair in relatives]
    others = [data / n for n in ("flores200", "ntrex") if Corpus(data / n).files("test", child)]
    print(f"| {child} | dev | test | gain | {' | '.join(each.name for each in others)} |")
    before = None
    for label, model in ladder.models([*Corpus(corpus).monolingual(child.target), *sides]):
        dev, test = (ladder.counts(model, corpus, split) for split in ("dev", "test"))
        cells = [
            f"{chrf(dev):.1f}",
            f"{chrf(test):.1f}",
            gain(test, before) if before is not None else "",
        ]
        cells += [f"{chrf(ladder.counts(model, other, 'test')):.1f}" for other in others]
        print(f"| {label} | {' | '.join(cells)} |", flush=True)
        before = test


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="has libreoffice-ui, bible, flores200 and ntrex")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--children", nargs="+", choices=TASKS, default=list(TASKS))
    args = parser.parse_args()
    for name in args.children:
        run(args.data.absolute(), args.work.absolute(), name)


if __name__ == "__main__":
    main()
