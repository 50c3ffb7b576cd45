import argparse
from pathlib import Path

from fairseq_ext.cli.arguments import add_beam
lazy from fairseq_ext.decoding.translator import Translator
lazy from fairseq_ext.evaluation.test_sets import evaluate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument("data", type=Path, metavar="DATA", help="made by `fairseq-ext prepare`")
    parser.add_argument("--out", required=True, type=Path, help="for translations and scores.json")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    add_beam(parser)


def run(args: argparse.Namespace) -> None:
    translator = Translator.load(args.model)
    results = evaluate(
        lambda lines, pair: translator.translate(lines, pair.source, pair.target, args.beam),
        translator.pairs,
        args.data,
        args.split,
        args.out,
    )
    for each in results:
        wrong = (
            f"; {each['wrong_language']:.1f}% in the wrong language"
            if "wrong_language" in each
            else ""
        )
        print(
            f"{each['pair']}: BLEU {each['bleu']:.2f}  chrF {each['chrf']:.2f}  "
            f"({each['lines']:,} {each['split']} lines{wrong})"
        )
