import argparse
from pathlib import Path

lazy from fairseq_ext.training.choosing import choose


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help="its first pair's dev set decides")
    parser.add_argument("models", nargs="+", type=Path, metavar="MODEL")
    parser.add_argument("--out", required=True, type=Path, metavar="MODEL")


def run(args: argparse.Namespace) -> None:
    for each in choose(args.models, args.data, args.out):
        print(
            f"dev chrF {each.chrf:.2f}, BLEU {each.bleu:.2f}: {' + '.join(each.models)}, "
            f"length penalty {each.length_penalty}{' (chosen)' * each.chosen}"
        )
