import argparse
import json
from pathlib import Path

from fairseq_ext.cli.arguments import add_encoding, comma_separated
from fairseq_ext.errors import UserError
lazy from fairseq_ext.corpus.lines import read_aligned
lazy from fairseq_ext.evaluation.amfm import amfm_metrics
lazy from fairseq_ext.evaluation.metrics import LABELS
lazy from fairseq_ext.evaluation.scores import Scorer
lazy from fairseq_ext.text.languages import language

_USUAL = ["bleu", "chrf", "chrf++", "tokenised_bleu"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("hypotheses", nargs="+", type=Path, metavar="HYP", help="detokenised")
    parser.add_argument("--ref", required=True, type=Path, help="the raw reference")
    parser.add_argument(
        "--baseline", type=Path, metavar="FILE", help="test each HYP against this translation"
    )
    parser.add_argument(
        "--amfm",
        type=Path,
        action="append",
        metavar="TEXT",
        help="add AM-FM, fitted on this target-language text, such as the training set's",
    )
    parser.add_argument(
        "--metrics", type=comma_separated, default=_USUAL, help=f"(default: {','.join(_USUAL)})"
    )
    parser.add_argument("--json", action="store_true", help="print a list with an entry a HYP")
    parser.add_argument("--lowercase", action="store_true", help="ignore case")
    parser.add_argument(
        "--lang", help="of the text: for its tokeniser and its case rules (default: as English)"
    )
    add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    if unknown := set(args.metrics) - set(_USUAL):
        raise UserError(f"--metrics has no {min(unknown)!r}. Choose from {','.join(_USUAL)}.")
    fitted = {}
    if args.amfm:
        fitted = amfm_metrics(args.amfm, args.encoding)
    code, names = args.lang and language(args.lang).code, [*args.metrics, *fitted]

    baseline_rows = (
        [list(read_aligned(args.baseline, args.ref, args.encoding))] if args.baseline else []
    )
    results = []
    for path in args.hypotheses:
        rows = list(read_aligned(path, args.ref, args.encoding))
        references = [row[1] for row in rows]
        scorer = Scorer(code, args.lowercase, names, references, fitted)
        systems = [[row[0] for row in each] for each in (*baseline_rows, rows)]
        # Files may differ in the blank lines at their ends.
        systems = [(lines + [""] * len(references))[: len(references)] for lines in systems]
        *baseline, scores = scorer.compare(systems, references)
        scores |= {f"{name}_baseline": each[name] for each in baseline for name in names}
        results.append({"file": str(path), **scores})
    if args.json:
        print(json.dumps(results, indent=1, ensure_ascii=False))
        return
    for result in results:
        print(result["file"])
        for name, metric in scorer.metrics.items():
            number = f"{{:.{metric.digits}f}}".format
            line = f"  {LABELS[name]} {number(result[name])} ± {number(result[name + '_interval'])}"
            if args.baseline:
                line += f", baseline {number(result[name + '_baseline'])}"
                line += f", p = {result[name + '_p']:.3f}"
            print(line)
    print("± is half the 95% interval of 1,000 bootstrap resamples. Signatures:")
    for name in names[: len(args.metrics) + 1]:
        print(f"  {LABELS[name]}: {scorer.metrics[name].signature}")
