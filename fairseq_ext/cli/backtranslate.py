import argparse
import sys
from pathlib import Path

from fairseq_ext.cli.arguments import add_beam, add_encoding, count, fraction, positive, values_for
lazy from fairseq_ext.corpus.hashing import content_hash
lazy from fairseq_ext.corpus.manifest import open_folder
lazy from fairseq_ext.corpus.synthetic.adding import add_synthetic
lazy from fairseq_ext.corpus.synthetic.choosing import Options
lazy from fairseq_ext.corpus.synthetic.journal import Journal
lazy from fairseq_ext.decoding.translator import Translator
lazy from fairseq_ext.text.languages import parse_pair


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help="prepared data; it is not changed")
    parser.add_argument(
        "--mono", required=True, nargs="+", type=Path, metavar="FILE", help="target-language text"
    )
    kind = parser.add_mutually_exclusive_group(required=True)
    kind.add_argument("--model", type=Path, help="a model folder that translates the other way")
    kind.add_argument("--null", action="store_true", help="give each line the source <null>")
    parser.add_argument(
        "--tag", action="store_true", help="mark each synthetic source, by <null> before it"
    )
    parser.add_argument("--out", required=True, type=Path, metavar="NEW_DATA")
    parser.add_argument("--pair", help="to add to (default: the data's first)")
    parser.add_argument(
        "--ratio", type=fraction, help="sample so many lines a real pair (default: take all)"
    )
    parser.add_argument("--min-words", type=count, default=1, metavar="N")
    parser.add_argument("--max-words", type=positive, default=250, metavar="N")
    parser.add_argument("--seed", type=count, default=1, help="of the sample")
    add_beam(parser)
    add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    source, target = parse_pair(args.pair) if args.pair else (None, None)
    pair = open_folder(args.data)[0].choose_pair(source, target, args.data)
    journal = None
    if args.model:
        translator = Translator.load(args.model)
        reverse, done = (pair.target, pair.source), 0
        translator.route(*reverse)

        def translate(lines: list[str]) -> list[str]:
            nonlocal done
            translations = translator.translate(lines, *reverse, beam=args.beam)
            done += len(lines)
            print(f"translated {done:,} lines", file=sys.stderr)
            return translations

        journal = Journal(args.out, f"{content_hash(args.model)} {reverse} {args.beam}", translate)
    options = Options(**values_for(Options, args))
    added, dropped = add_synthetic(
        args.data, pair, args.mono, journal.translate if journal else None, args.out, options
    )
    if journal:
        journal.discard()
    reasons = ", ".join(f"{number:,} {reason}" for reason, number in sorted(dropped.items()))
    print(f"{pair}: added {added:,} synthetic pairs; dropped {reasons or 'none'}")
