import argparse
from pathlib import Path

lazy from fairseq_ext.decoding.model_folder import export


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="made by `fairseq-ext pack`")
    parser.add_argument(
        "--out",
        type=Path,
        metavar="NEW_MODEL",
        help="a small model folder with the export alone (default: add the export to MODEL)",
    )
    parser.add_argument(
        "--numbers",
        "--quantization",
        choices=["int8", "float32"],
        default="int8",
        help="of the weights (default: int8)",
    )


def run(args: argparse.Namespace) -> None:
    print(f"{export(args.model, args.out, args.numbers)} has a model for each target language")
