import argparse

from fairseq_ext.cli.recipe import start
from fairseq_ext.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s MODEL --corpus PATH... --pairs kk-en,tr-en --out EXP [options]"
    parser.epilog = (
        "Put the new pair first. The model's own pairs are mixed in where the corpus has their "
        "text. The options are those of `fairseq-ext recipe transfer`."
    )
    parser.add_argument(
        "model", nargs="?", metavar="MODEL", help="a model folder; it is not changed"
    )
    parser.add_argument("words", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    # Reached only when they come before MODEL.
    parser.add_argument(
        "--corpus", "--pairs", "--out", nargs=argparse.REMAINDER, help=argparse.SUPPRESS
    )


def run(args: argparse.Namespace) -> None:
    if not args.model:
        raise UserError("the model folder comes first: fairseq-ext extend MODEL --corpus ...")
    start("transfer", ["--extend", args.model, *args.words])
