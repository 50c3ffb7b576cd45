import argparse
from pathlib import Path

from fairseq_ext.cli.arguments import add_beam
lazy from fairseq_ext.decoding.distilling import distil


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="the teacher")
    parser.add_argument("data", type=Path, metavar="DATA", help="what it was trained on")
    parser.add_argument("--out", required=True, type=Path, metavar="NEW_DATA")
    add_beam(parser)


def run(args: argparse.Namespace) -> None:
    for pair, count in distil(args.model, args.data, args.out, args.beam).items():
        print(f"{pair}: translated {count:,} training sources")
