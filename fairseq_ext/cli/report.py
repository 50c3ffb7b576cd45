import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("experiment", type=Path, metavar="EXP", help="a recipe's --out")
    parser.add_argument("--out", type=Path, metavar="FILE", help="(default: EXP/report.html)")


def run(args: argparse.Namespace) -> None:
    from fairseq_ext.evaluation.report import write_report

    write_report(args.experiment, args.out or args.experiment / "report.html")
