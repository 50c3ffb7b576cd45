"""The best of some models on the dev set: one or an ensemble, and its length penalty."""

import statistics
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from fairseq_ext.corpus.lines import read_lines
from fairseq_ext.corpus.manifest import open_folder, open_model, raw_path, weights_path
from fairseq_ext.corpus.outputs import refuse_existing
from fairseq_ext.decoding.model_folder import pack
from fairseq_ext.decoding.rereading import can_reread
from fairseq_ext.decoding.translator import Translator
from fairseq_ext.errors import UserError
from fairseq_ext.evaluation.runs import Run
from fairseq_ext.evaluation.scores import Scorer

_PENALTIES = (1.5, 2.0, 2.5)
_WORTH_A_CHANGE = 0.1  # less does not pay for a slower model, or is noise
_MOST_LINES = 1000


@dataclass(frozen=True)
class Trial:
    models: list[str]
    length_penalty: float
    chrf: float
    bleu: float
    chosen: bool


def choose(models: Sequence[Path], data: Path, out: Path) -> list[Trial]:
    """Each model alone; then the best two, three and so on while that pays; then penalties."""
    refuse_existing(out)
    manifest = open_folder(data)[0]
    pair = next(iter(manifest.pairs))
    if manifest.members or not manifest.pairs[pair].lines["dev"]:
        raise UserError(f"{data} has no dev set for {pair}. Give prepared data that has one.")
    sides = [list(read_lines(raw_path(data, "dev", pair, code))) for code in pair]
    sources, references = (lines[:: -(-len(lines) // _MOST_LINES)] for lines in sides)
    scorer = Scorer(pair.target)
    scores: dict[tuple[tuple[Path, ...], float], tuple[float, float]] = {}

    def score(chosen: tuple[Path, ...], penalty: float = 1.0) -> float:
        """chrF alone would reward long translations."""
        if (chosen, penalty) not in scores:
            with tempfile.TemporaryDirectory() as folder:
                _pack(chosen, Path(folder), length_penalty=penalty)
                found = Translator.load(folder).translate(sources, *pair)
            result = scorer.score(found, references)
            scores[chosen, penalty] = result["chrf"], result["bleu"]
        return statistics.fmean(scores[chosen, penalty])

    def grown(family: Sequence[Path]) -> tuple[Path, ...]:
        kept = tuple(family[:1])
        for model in family[1:]:
            if score((*kept, model)) <= score(kept) + _WORTH_A_CHANGE:
                break
            kept += (model,)
        return kept

    best = max(map(grown, _families(sorted(models, key=lambda m: -score((m,))))), key=score)
    penalty = 1.0
    for other in _PENALTIES:
        if score(best, other) <= score(best, penalty) + _WORTH_A_CHANGE:
            break
        penalty = other
    trials = [
        Trial([Run.open(model).name for model in key[0]], key[1], *own, key == (best, penalty))
        for key, own in scores.items()
    ]
    _pack(best, out, length_penalty=penalty, choice=list(map(asdict, trials)))
    return trials


def _families(models: Sequence[Path]) -> list[list[Path]]:
    """The groups that can form an ensemble, each in the order given."""
    codecs = {model: open_model(model)[1] for model in models}
    families: defaultdict[Path, list[Path]] = defaultdict(list)
    for model, codec in codecs.items():
        head = next((head for head in families if can_reread(codecs[head], codec)), model)
        families[head].append(model)
    return list(families.values())


def _pack(models: Sequence[Path], out: Path, **settings: object) -> None:
    members = (range(len(open_model(model)[0].members)) for model in models)
    paths = [weights_path(m, n) for m, own in zip(models, members, strict=True) for n in own]
    pack(models[0], paths, out, settings)
