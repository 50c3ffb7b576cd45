import argparse
from pathlib import Path

from fairseq_ext.cli.arguments import add_encoding, comma_separated, count, values_for
from fairseq_ext.errors import UserError
lazy from fairseq_ext.corpus.importing.found import Options
lazy from fairseq_ext.corpus.importing.importing import import_files
lazy from fairseq_ext.text.languages import parse_pairs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="TSV, CSV, xlsx, JSONL, TMX, XLIFF, PO, MO, aligned text, a folder, or an mtdata id",
    )
    parser.add_argument("--pair", "--pairs", required=True, help="such as kk-en, or kk-en,tr-en")
    parser.add_argument(
        "--out", required=True, type=Path, metavar="CORPUS", help="new, or with other pairs"
    )
    parser.add_argument(
        "--columns",
        type=comma_separated,
        metavar="SOURCE,TARGET",
        help="headings or numbers (default: found by language)",
    )
    parser.add_argument(
        "--split",
        choices=["train", "dev", "test"],
        help="(default: dev or test for a file named so, else train)",
    )
    for split, size in (("dev", 500), ("test", 1000)):
        parser.add_argument(
            f"--{split}-size",
            type=count,
            metavar="N",
            help=f"of a {split} set that has to be made (default: 5%%, at most {size})",
        )
    parser.add_argument(
        "--accelerators", default="", metavar="SIGNS", help="remove menu shortcuts, such as '~_&'"
    )
    add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    if args.columns and len(args.columns) != 2:
        raise UserError("--columns takes two headings or numbers, such as --columns 2,3.")
    options = Options(**values_for(Options, args))
    for pair, outcome in import_files(
        args.files, parse_pairs(args.pair), args.out, options
    ).items():
        sizes = ", ".join(f"{outcome.lines[split]:,} {split}" for split in ("train", "dev", "test"))
        print(
            f"{pair}: {sizes}; left out {outcome.incomplete:,} with a side missing and "
            f"{outcome.repeats:,} that repeat a dev or test sentence"
        )
