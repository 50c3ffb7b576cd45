import argparse
import os
import sys
from pathlib import Path

from fairseq_ext.errors import UserError


def _recipes() -> dict[str, Path]:
    """A wheel has them inside the package, and a checkout beside it."""
    package = Path(__file__).absolute().parents[1]
    folder = package / "recipes" if (package / "recipes").is_dir() else package.parent / "recipes"
    return {script.parent.name: script for script in sorted(folder.glob("*/run.sh"))}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "words",
        nargs=argparse.REMAINDER,  # keeps a later --
        metavar="NAME ...",
        help=f"{' or '.join(_recipes())}, and its options; NAME --help lists them",
    )


def run(args: argparse.Namespace) -> None:
    recipes = _recipes()
    if not args.words or args.words[0] not in recipes:
        problem = f"there is no recipe {args.words[0]!r}" if args.words else "no recipe is named"
        raise UserError(f"{problem}. Choose {' or '.join(recipes)}.")
    start(args.words[0], args.words[1:])


def start(name: str, words: list[str]) -> None:
    # The recipe must use this installation, whether or not its environment is active.
    environment = {**os.environ, "FAIRSEQ_EXT_PYTHON": sys.executable}
    os.execvpe("bash", ["bash", str(_recipes()[name]), *words], environment)
