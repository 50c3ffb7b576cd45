import argparse
import sys
from pathlib import Path

from fairseq_ext.cli.arguments import add_encoding
lazy from fairseq_ext.corpus.lines import read_lines
lazy from fairseq_ext.text.conversion import converter


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--lang", required=True, help="such as kk, kaz or Kazakh")
    parser.add_argument("--script", choices=["original", "roman", "devanagari"], default="original")
    parser.add_argument(
        "--reverse", action="store_true", help="from Devanagari to the language's own script"
    )
    parser.add_argument("--input", type=Path, metavar="FILE", help="(default: standard input)")
    add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    convert = converter(args.lang, args.script, args.reverse)
    sys.stdout.writelines(convert(line) + "\n" for line in read_lines(args.input, args.encoding))
