import argparse
from pathlib import Path

from fairseq_ext.cli.arguments import add_encoding, positive, values_for
from fairseq_ext.corpus.preparing.options import Options
lazy from fairseq_ext.corpus.manifest import open_folder
lazy from fairseq_ext.corpus.preparing.prepare import DROPPED, prepare
lazy from fairseq_ext.text.languages import parse_pairs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpora", nargs="+", type=Path, metavar="CORPUS")
    parser.add_argument("--pairs", required=True, help="such as kk-en,tr-en; yours first")
    parser.add_argument("--out", required=True, type=Path, metavar="DATA")
    parser.add_argument(
        "--script",
        choices=["auto", "original", "roman", "devanagari"],
        default="auto",
        help="auto gives relatives in different scripts a common one",
    )
    parser.add_argument(
        "--units",
        choices=["joint-bpe", "separate-bpe", "words"],
        default="joint-bpe",
        help="of the source languages (default: joint-bpe)",
    )
    parser.add_argument(
        "--vocab-size",
        type=positive,
        metavar="N",
        help="source units in all (default: follows the amount of text)",
    )
    parser.add_argument(
        "--max-vocab-size",
        type=positive,
        default=Options.max_vocab_size,
        metavar="N",
        help="the most subwords that the amount of text may lead to (default: %(default)s)",
    )
    parser.add_argument(
        "--target-vocab",
        metavar="shared|N|DATA",
        help="share the sources' BPE (the default with joint-bpe), learn one of N units, "
        "or take that of other prepared data",
    )
    parser.add_argument(
        "--max-words",
        type=positive,
        default=250,
        metavar="N",
        help="drop longer training pairs (default: 250)",
    )
    parser.add_argument(
        "--keep-noisy",
        action="store_true",
        help="keep duplicate, untranslated, wrong-script and unbalanced pairs",
    )
    parser.add_argument(
        "--extend",
        type=Path,
        metavar="MODEL",
        help="keep its pipelines and units, add to them, and mix in its pairs where they have text",
    )
    add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    options = Options(**values_for(Options, args))
    manifest, codec = prepare(args.corpora, parse_pairs(args.pairs), args.out, options)
    for pair, facts in manifest.pairs.items():
        lines = facts.lines
        dropped = ", ".join(
            f"{count:,} {reason}" for reason, count in sorted(facts.dropped.items())
        )
        print(
            f"{pair}: kept {lines['train']:,} training pairs, {lines['dev']:,} dev, "
            f"{lines['test']:,} test; dropped {dropped or 'none'}"
        )
    for pair in open_folder(args.extend)[0].pairs if args.extend else []:
        if pair not in manifest.pairs:
            print(f"{pair}: left out, as a model forgets a pair whose text is not in the corpus")
    for (side, code), pipeline in codec.pipelines.items():
        if pipeline.settings.conversion != "original":
            print(f"{side} {code}: {pipeline.settings.script} to {pipeline.settings.conversion}")
    source, target = (len(vocabulary.symbols) for vocabulary in codec.vocabularies.values())
    shared = "shared with it" if codec.shares_vocabulary else "of their own"
    print(f"vocabulary: {source:,} units for the source; the targets use {target:,} {shared}")
    print(f"dropped pairs are in {args.out / DROPPED}")
