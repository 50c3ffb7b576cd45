"""Translate and score the raw test sets of prepared data."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from fairseq_ext.corpus.folders import file_name
from fairseq_ext.corpus.lines import read_lines
from fairseq_ext.corpus.manifest import open_folder, raw_path
from fairseq_ext.corpus.outputs import new_folder, write_lines
from fairseq_ext.errors import UserError
from fairseq_ext.evaluation.scores import METRICS, Scorer
from fairseq_ext.text.languages import Pair
lazy from fairseq_ext.evaluation.identification import Identifier

SCORES = "scores.json"


def evaluate(
    translate: Callable[[list[str], Pair], list[str]],
    pairs: Sequence[Pair],
    data: Path,
    split: str,
    out: Path,
) -> list[dict[str, Any]]:
    targets = {pair.target for pair in open_folder(data)[0].pairs}
    present = [pair for pair in pairs if raw_path(data, split, pair, pair.source).is_file()]
    if not present:
        raise UserError(
            f"{data} has no {split} set for {', '.join(map(str, pairs))}. Give data prepared from "
            "a corpus that has one; `fairseq-ext import` makes dev and test sets."
        )
    identifier = None
    if len(targets) > 1:
        identifier = Identifier(data)
    results = []
    with new_folder(out) as folder:
        for pair in present:
            sources, references = (list(read_lines(raw_path(data, split, pair, c))) for c in pair)
            translations = translate(sources, pair)
            write_lines(folder / file_name(split, pair, pair.target), translations)
            fitted = identifier.metrics(pair.target) if identifier else {}
            scorer = Scorer(pair.target, names=[*METRICS, *fitted], fitted=fitted)
            scores = scorer.score(translations, references)
            results.append({"pair": str(pair), "split": split, "lines": len(sources), **scores})
        write_lines(folder / SCORES, [json.dumps(results, indent=1)])
    return results
