import argparse
from pathlib import Path

lazy from fairseq_ext.decoding.model_folder import pack


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help="what they were trained on")
    parser.add_argument(
        "checkpoints", nargs="+", type=Path, metavar="CHECKPOINT", help="several make an ensemble"
    )
    parser.add_argument("--out", required=True, type=Path, metavar="MODEL")


def run(args: argparse.Namespace) -> None:
    manifest = pack(args.data, args.checkpoints, args.out)
    print(f"{args.out} translates {', '.join(map(str, manifest.pairs))}")
