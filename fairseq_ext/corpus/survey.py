"""What a sample of the training text says about its scripts and lengths."""

import itertools
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fairseq_ext.corpus.folders import Corpus, read_split
from fairseq_ext.errors import UserError
from fairseq_ext.text.indic import BLOCKS
from fairseq_ext.text.languages import Language, Pair
from fairseq_ext.text.pipeline import PipelineSettings, Side
from fairseq_ext.text.scripts import dominant_script, parts

_SAMPLE = 2000


@dataclass(frozen=True)
class Survey:
    scripts: dict[str, str]  # from the text, as many languages are written in several
    length_ratios: dict[Pair, float]  # the median of target over source characters


def survey(corpora: Sequence[Corpus], pairs: Sequence[Pair], encoding: str) -> Survey:
    samples: defaultdict[str, list[str]] = defaultdict(list)
    ratios = {}
    for pair in pairs:
        rows: list[tuple[str, str]] = []
        for corpus in corpora:
            every = (row[2:] for row in read_split([corpus], "train", pair, encoding))
            sample = list(itertools.islice(filter(all, every), _SAMPLE))
            if files := corpus.files("train", pair):
                refuse_swapped(pair, files, sample)
            rows += sample
        if not rows:
            present = sorted({str(p) for corpus in corpora for p in corpus.pairs("train")})
            raise UserError(
                f"no training text for {pair} in {', '.join(str(c.folder) for c in corpora)}. "
                f"Add train.{pair}.{pair.source} and train.{pair}.{pair.target}, or change "
                f"--pairs (training files found: {', '.join(present) or 'none'})."
            )
        for code, lines in zip(pair, zip(*rows, strict=True), strict=True):
            samples[code] += lines
        ratios[pair] = statistics.median(len(target) / len(source) for source, target in rows)
    return Survey({code: dominant_script(s) or "Latn" for code, s in samples.items()}, ratios)


def sides_by_script(pair: Pair, rows: Sequence[Sequence[str]]) -> tuple[int, int] | None:
    """Which of two columns is the source and which the target, where their scripts tell."""
    found = [dominant_script(row[column] for row in rows) for column in (0, 1)]
    source, target = (parts(Language(code).script) for code in pair)
    orders = [(a, b) for a, b in ((0, 1), (1, 0)) if found[a] in source and found[b] in target]
    return orders[0] if len(orders) == 1 else None


def refuse_swapped(pair: Pair, files: Sequence[Path], rows: Sequence[Sequence[str]]) -> None:
    if sides_by_script(pair, rows) == (1, 0):
        raise UserError(
            f"{files[0]} is in the script of {Language(pair.target).name}, and {files[1]} in that "
            f"of {Language(pair.source).name}. They look swapped: exchange their names."
        )


def plan_pipelines(
    pairs: Sequence[Pair], scripts: dict[str, str], wanted: str
) -> dict[tuple[Side, str], PipelineSettings]:
    """The script conversion of each language and side, for `--script`."""
    codes: dict[Side, list[str]] = {
        "source": list(dict.fromkeys(pair.source for pair in pairs)),
        "target": list(dict.fromkeys(pair.target for pair in pairs)),
    }
    if wanted == "devanagari" and not BLOCKS.keys() & set(scripts.values()):
        raise UserError(
            "--script devanagari converts Indic scripts, and none of these languages is in one. "
            "Use --script roman or --script original."
        )
    if wanted == "auto":
        if len(BLOCKS.keys() & set(scripts.values())) > 1:
            wanted = "devanagari"
        else:
            # Romanising pays only where it gives relatives on the source side one alphabet.
            relatives = {scripts[code] for code in codes["source"] if code not in codes["target"]}
            wanted = "roman" if len(relatives) > 1 else "original"

    def conversion(side: Side, code: str) -> str:
        if wanted == "devanagari":
            return wanted if scripts[code] in BLOCKS else "original"
        return wanted if side == "source" else "original"  # romanised text has no way back

    return {
        (side, code): PipelineSettings(code, side, scripts[code], conversion(side, code))
        for side, side_codes in codes.items()
        for code in side_codes
    }
