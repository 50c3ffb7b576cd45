import argparse
import importlib
import os
import signal
import sys
from collections.abc import Sequence

from fairseq_ext import __version__
from fairseq_ext.errors import explain, report

# Each is a module here, with `add_arguments` and `run`.
_COMMANDS = {
    "recipe": "run a whole experiment, from text to a translator and its report",
    "extend": "add a language, or more text, to a trained model",
    "import": "turn spreadsheets, translation memories and catalogues into a corpus folder",
    "prepare": "clean, tokenise, convert, segment and binarise corpora for fairseq-train",
    "user-dir": "print the value for fairseq's --user-dir",
    "pack": "make a movable model folder from checkpoints",
    "choose": "pick the best model or ensemble on the dev set, and tune its length penalty",
    "export": "write a model for CTranslate2; pack does so unasked",
    "translate": "translate raw text, or a column of a spreadsheet",
    "score": "BLEU, chrF and AM-FM against a reference, with intervals and paired tests",
    "evaluate": "translate and score every test set of prepared data",
    "report": "write the page that sums up an experiment, or compares it with others",
    "backtranslate": "add synthetic pairs, made from monolingual text, to prepared data",
    "distill": "replace the training targets of prepared data with a model's translations",
    "overlap": "rank the languages to borrow from, or measure the vocabulary that they share",
    "text": "clean text and convert its script, as a filter",
    "language": "show what is known of a language",
}


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="fairseq-ext",
        description="Build a translator for a low-resource language by borrowing from relatives.",
    )
    parser.add_argument("--version", action="version", version=f"fairseq-ext {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        module_name = "import_" if name == "import" else name.replace("-", "_")
        module = importlib.import_module(f"fairseq_ext.cli.{module_name}")
        command = commands.add_parser(
            name, help=summary, description=summary[0].upper() + summary[1:] + "."
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def run_command(parser: argparse.ArgumentParser, argv: Sequence[str] | None) -> int:
    args = parser.parse_args(argv)
    # Text is UTF-8 whatever the locale, and a path prints as the bytes that it is.
    sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape", write_through=False)  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that drafts are removed
    try:
        args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:  # such as `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (Exception, KeyboardInterrupt) as error:
        message = explain(error)
        if not (message or isinstance(error, OSError)):
            raise
        report(message or error)
        return 130 if isinstance(error, KeyboardInterrupt) else 1
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    return run_command(build_parser(), argv)
