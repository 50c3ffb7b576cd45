import argparse
import functools
import itertools
import sys
from collections.abc import Iterator
from pathlib import Path

from fairseq_ext.cli.arguments import add_beam, add_encoding, comma_separated, positive
from fairseq_ext.errors import UserError
lazy from fairseq_ext.corpus.lines import suffix_of
lazy from fairseq_ext.corpus.outputs import refuse_existing, write_new_text
lazy from fairseq_ext.corpus.streams import read_batches
lazy from fairseq_ext.corpus.tables import DELIMITED, WORKBOOKS
lazy from fairseq_ext.corpus.tables.filling import Filler
lazy from fairseq_ext.decoding.translator import Translator
lazy from fairseq_ext.text.languages import Pair


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="the same as --input")
    parser.add_argument("-s", "--source", metavar="LANG", help="(default: of the first pair)")
    parser.add_argument("-t", "--target", metavar="LANG")
    parser.add_argument(
        "-i", "--input", type=Path, metavar="FILE", help="text, CSV, TSV or xlsx (default: a pipe)"
    )
    parser.add_argument(
        "-o", "--output", "--out", type=Path, metavar="FILE", help="a new file (default: a pipe)"
    )
    parser.add_argument(
        "--columns",
        type=comma_separated,
        default=[],
        metavar="SOURCE[,TARGET]",
        help="of a table, as headings or numbers (default: found by language)",
    )
    parser.add_argument(
        "--nbest",
        type=positive,
        metavar="N",
        help="write up to N translations a line, each as its line's number, score and text",
    )
    parser.add_argument("--device", help="cpu, cuda or cuda:N (default: a GPU where it pays)")
    parser.add_argument(
        "--precision",
        choices=["auto", "bf16", "fp32"],
        default="auto",
        help="auto runs the export if there is one; the others run torch",
    )
    add_beam(parser)
    add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    path = args.input or args.file
    is_table = path is not None and suffix_of(path) in (*DELIMITED, *WORKBOOKS)
    if is_table and not args.output:
        raise UserError(f"{path} is a table, which is filled in a copy. Name that with --output.")
    if args.columns and not is_table:
        raise UserError("--columns needs a table. Give a .csv, .tsv or .xlsx file with --input.")
    if args.nbest and is_table:
        raise UserError("a table's cell takes one translation. Leave out --nbest.")
    if args.output:
        refuse_existing(args.output)
    translator = Translator.load(args.model, args.device, args.precision)
    route = translator.route(args.source, args.target)
    pair = Pair(route[0].source, route[-1].target)
    translate = functools.partial(
        translator.translate, source=pair.source, target=pair.target, beam=args.beam
    )
    if is_table:
        filler = Filler(pair, args.columns, translate)
        filler.fill(path, args.output, args.encoding)
        print(f"{args.output}: filled {filler.filled:,} empty cells", file=sys.stderr)
    elif args.nbest:
        numbers = itertools.count(1)

        def listed(lines: list[str]) -> Iterator[str]:
            for found in translator.nbest(lines, args.nbest, *pair, args.beam):
                number = next(numbers)
                yield from (f"{number}\t{score:.4f}\t{text}" for text, score in found)

        write_new_text(args.output, map(listed, read_batches(path, args.encoding)))
    else:
        write_new_text(args.output, map(translate, read_batches(path, args.encoding)))
