import argparse
import dataclasses
import json
from pathlib import Path
from typing import Any

from fairseq_ext.cli.arguments import add_encoding, positive
from fairseq_ext.errors import UserError
lazy from fairseq_ext.corpus.outputs import write_new_text
lazy from fairseq_ext.corpus.overlap import overlaps
lazy from fairseq_ext.corpus.ranking import rank
lazy from fairseq_ext.evaluation.charts import heat_map
lazy from fairseq_ext.text.languages import Language, language


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folders",
        nargs="+",
        type=Path,
        metavar="FOLDER",
        help="data made by `fairseq-ext prepare`; with --rank, corpus folders",
    )
    parser.add_argument(
        "--rank", metavar="LANG", help="list the languages that it can borrow from, best first"
    )
    parser.add_argument(
        "--orders",
        type=positive,
        nargs="*",
        default=[4, 5],
        metavar="N",
        help="also compare character n-grams up to each length (default: 4 5)",
    )
    parser.add_argument(
        "--ngrams",
        type=positive,
        default=64_000,
        metavar="N",
        help="among the N most frequent (default: 64000)",
    )
    parser.add_argument(
        "--heat-map", type=Path, metavar="FILE.svg", help="also draw the shares of the data's units"
    )
    parser.add_argument("--json", action="store_true")
    add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    if args.rank:
        _rank(args)
        return
    if len(args.folders) > 1:
        raise UserError("several folders need --rank. Otherwise give one, of prepared data.")
    results = overlaps(args.folders[0], args.orders, args.ngrams)
    if args.heat_map:
        _draw([row for row in results if row["units"] == results[0]["units"]], args.heat_map)
    if args.json:
        print(json.dumps(results, indent=1))
        return
    print("units     language  other  Jaccard  share of the language's units in the other")
    for row in results:
        print("{units:10}{language:10}{other:7}{jaccard:<9.2f}{share:.2f}".format(**row))


def _rank(args: argparse.Namespace) -> None:
    if args.heat_map:
        raise UserError("--heat-map draws prepared data. Leave it out, or leave out --rank.")
    relatives = rank(args.folders, language(args.rank).code, args.encoding)
    if args.json:
        print(json.dumps(list(map(dataclasses.asdict, relatives)), indent=1))
        return
    print(f"{'language':20}{'pair':9}{'lines':>10}  score  --script")
    for each in relatives:
        name = Language(each.language).name
        print(f"{name:20}{each.pair:9}{each.lines:10,}{each.score:7.1f}  {each.script}")


def _draw(rows: list[dict[str, Any]], out: Path) -> None:
    if out.suffix.lower() != ".svg":
        raise UserError(f"--heat-map writes SVG. Name the file {out.stem}.svg.")
    shares = {(row["language"], row["other"]): row["share"] for row in rows}
    write_new_text(out, [[heat_map(shares, f"Shared {rows[0]['units']}")]])
