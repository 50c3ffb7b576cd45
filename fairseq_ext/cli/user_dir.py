import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(args: argparse.Namespace) -> None:
    print(Path(__file__).absolute().parents[1])
