import argparse
import functools
from pathlib import Path

lazy from fairseq_ext.decoding.translator import Translator
lazy from fairseq_ext.evaluation.report import write_report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("experiment", type=Path, metavar="EXP", help="a recipe's --out")
    parser.add_argument(
        "others",
        nargs="*",
        type=Path,
        metavar="RUN",
        help="experiments or model folders to compare with it, on its test sets",
    )
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FILE",
        help="(default: EXP/report.html, or EXP/comparison.html with other runs)",
    )


def run(args: argparse.Namespace) -> None:
    out = args.out or args.experiment / ("comparison.html" if args.others else "report.html")
    load = functools.cache(Translator.load)
    write_report(
        args.experiment, args.others, lambda m, lines, pair: load(m).translate(lines, *pair), out
    )
    print(f"wrote {out}")
