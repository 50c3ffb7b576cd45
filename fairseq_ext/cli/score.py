import argparse
import json
from pathlib import Path

from fairseq_ext.cli.arguments import add_encoding


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("hypotheses", nargs="+", type=Path, metavar="HYP", help="detokenised")
    parser.add_argument("--ref", required=True, type=Path, help="the raw reference")
    parser.add_argument("--json", action="store_true", help="print a list with an entry a HYP")
    parser.add_argument("--lowercase", action="store_true", help="ignore case")
    parser.add_argument("--lang", help="of the text: for Turkish case, and scripts without spaces")
    add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    from fairseq_ext.corpus.lines import read_aligned
    from fairseq_ext.evaluation.scores import Scorer
    from fairseq_ext.text.languages import language

    scorer = Scorer(args.lang and language(args.lang).code, args.lowercase)
    results = []
    for path in args.hypotheses:
        rows = list(read_aligned(path, args.ref, args.encoding))
        scores = scorer.score([row[0] for row in rows], [row[1] for row in rows])
        results.append({"file": str(path), **scores})
    if args.json:
        print(json.dumps(results, indent=1, ensure_ascii=False))
        return
    for result in results:
        print(f"{result['file']}: BLEU {result['bleu']:.2f}  chrF {result['chrf']:.2f}")
    print(f"BLEU signature: {results[0]['bleu_signature']}")
    print(f"chrF signature: {results[0]['chrf_signature']}")
