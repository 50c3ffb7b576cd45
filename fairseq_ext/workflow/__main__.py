"""The commands behind `recipes/lib/steps.sh`."""

import argparse
import sys
from pathlib import Path

from fairseq_ext.cli.arguments import positive
from fairseq_ext.cli.main import run_command


def _step(args: argparse.Namespace) -> None:
    from fairseq_ext.workflow.steps import Step, run_step

    run_step(
        Step(args.name, args.exp, args.makes, args.reads, args.command, args.quiet, args.resumes)
    )


def _needs_import(args: argparse.Namespace) -> None:
    from fairseq_ext.text.languages import parse_pairs
    from fairseq_ext.workflow.plan import needs_import

    print("yes" if needs_import(args.corpora, parse_pairs(args.pairs)) else "no")


def _plan(args: argparse.Namespace) -> None:
    from fairseq_ext.workflow.plan import training_flags

    print(*training_flags(args.data, args.preset, args.updates, args.overrides), sep="\n")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="fairseq-ext recipe")
    commands = parser.add_subparsers(required=True)

    step = commands.add_parser("step")
    step.add_argument("--name", required=True)
    step.add_argument("--exp", type=Path, required=True)
    step.add_argument("--makes", type=Path, required=True)
    step.add_argument("--reads", type=Path, nargs="+", default=[])
    step.add_argument("--quiet", action="store_true")
    step.add_argument("--resumes", action="store_true")
    step.add_argument("command", nargs="+")
    step.set_defaults(run=_step)

    check = commands.add_parser("needs-import")
    check.add_argument("--pairs", required=True)
    check.add_argument("corpora", type=Path, nargs="+")
    check.set_defaults(run=_needs_import)

    plan = commands.add_parser("plan")
    plan.add_argument("--data", type=Path, required=True)
    plan.add_argument("--preset", type=Path, required=True)
    plan.add_argument("--updates", type=positive)
    plan.add_argument("overrides", nargs="*")
    plan.set_defaults(run=_plan)
    return parser


if __name__ == "__main__":
    sys.exit(run_command(_parser(), None))
