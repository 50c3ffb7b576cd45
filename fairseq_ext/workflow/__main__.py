"""The commands behind `recipes/lib/steps.sh`."""

import argparse
import sys
from pathlib import Path

from fairseq_ext.cli.arguments import comma_separated, fraction, positive, values_for
from fairseq_ext.cli.main import run_command
lazy from fairseq_ext.corpus.excerpt import Sizes, write_excerpt
lazy from fairseq_ext.corpus.folders import HELD_OUT, Corpus
lazy from fairseq_ext.corpus.generated import write_corpus
lazy from fairseq_ext.text.languages import Language, parse_pairs
lazy from fairseq_ext.workflow.best import Best, Request
lazy from fairseq_ext.workflow.budget import most_units
lazy from fairseq_ext.workflow.execution import lock
lazy from fairseq_ext.workflow.parents import continuing, data_of, pairs_to_extend
lazy from fairseq_ext.workflow.plan import Preset, needs_import
lazy from fairseq_ext.workflow.pool import run_side_by_side, visible_gpus
lazy from fairseq_ext.workflow.steps import Step, run_step
lazy from fairseq_ext.workflow.studies.wat21 import Wat21
lazy from fairseq_ext.workflow.studies.wmt19 import Wmt19


def _step(args: argparse.Namespace) -> None:
    run_step(Step(**values_for(Step, args)))


def _lock(args: argparse.Namespace) -> None:
    lock(args.descriptor, args.exp)


def _needs_import(args: argparse.Namespace) -> None:
    print("yes" if needs_import(args.corpora, parse_pairs(args.pairs)) else "no")


def _plan(args: argparse.Namespace) -> None:
    preset = Preset(args.preset)
    if args.teacher:
        print(*preset.student_flags(args.data, args.teacher), sep="\n")
    else:
        start = continuing(args.extend) if args.extend else []
        print(*preset.flags(args.data, args.updates, [*start, *args.overrides]), sep="\n")


def _rounds(args: argparse.Namespace) -> None:
    print(2 if "best" in Preset(args.preset).sections else 1)


def _most_units(args: argparse.Namespace) -> None:
    print(most_units(Preset(args.preset), args.minutes))


def _pairs_to_extend(args: argparse.Namespace) -> None:
    print(*pairs_to_extend(args.model, parse_pairs(args.pairs), args.corpora, args.exp), sep=",")


def _data_of(args: argparse.Namespace) -> None:
    print(data_of(args.model, args.folders))


def _best(args: argparse.Namespace) -> None:
    def run(jobs: list[list[str]]) -> None:
        run_side_by_side([[*args.runner, *job] for job in jobs], gpus, None)

    gpus = visible_gpus()
    Best(Preset(args.preset), Request(**values_for(Request, args)), gpus, run).train()


def _excerpt(args: argparse.Namespace) -> None:
    sizes = Sizes(**values_for(Sizes, args))
    write_excerpt(args.corpora, parse_pairs(args.pairs), args.mono, sizes, args.out)


def _generate(args: argparse.Namespace) -> None:
    write_corpus(args.out, [pair.source for pair in parse_pairs(args.pairs)])


def _lacking(args: argparse.Namespace) -> None:
    for pair in parse_pairs(args.pairs):
        for split in HELD_OUT:
            if not any(Corpus(folder).files(split, pair) for folder in args.corpora):
                print(pair, split, "-".join(sorted(Language(code).alpha3 for code in pair)))


def _study(args: argparse.Namespace) -> None:
    kind = Wmt19 if args.paper == "wmt19" else Wat21
    study = kind(args.conf, args.pairs, args.exp, args.tables, args.seeds)
    if args.action == "excerpt-flags":
        print(study.conf["scale"]["excerpt"])
    elif args.action == "tables":
        study.write_tables(args.exp / "tables.md")
    else:
        gpus = visible_gpus()
        for jobs in study.stages(args.flags):
            run_side_by_side([[*args.runner, *job] for job in jobs], gpus, args.jobs)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="fairseq-ext recipe")
    commands = parser.add_subparsers(required=True)

    step = commands.add_parser("step")
    step.add_argument("--name", required=True)
    step.add_argument("--exp", dest="experiment", type=Path, required=True)
    step.add_argument("--makes", dest="output", type=Path, required=True)
    step.add_argument("--reads", dest="inputs", type=Path, nargs="+", default=[])
    for flag in ("--quiet", "--resumes", "--drafts"):
        step.add_argument(flag, action="store_true")
    step.add_argument("command", nargs="+")
    step.set_defaults(run=_step)

    lock = commands.add_parser("lock")
    lock.add_argument("descriptor", type=int)
    lock.add_argument("--exp", type=Path, required=True)
    lock.set_defaults(run=_lock)

    check = commands.add_parser("needs-import")
    check.add_argument("--pairs", required=True)
    check.add_argument("corpora", type=Path, nargs="+")
    check.set_defaults(run=_needs_import)

    plan = commands.add_parser("plan")
    plan.add_argument("--data", type=Path, required=True)
    plan.add_argument("--preset", type=Path, required=True)
    plan.add_argument("--updates", type=positive)
    plan.add_argument("--teacher", type=Path)
    plan.add_argument("--extend", type=Path)
    plan.add_argument("overrides", nargs="*")
    plan.set_defaults(run=_plan)

    rounds = commands.add_parser("rounds")
    rounds.add_argument("preset", type=Path)
    rounds.set_defaults(run=_rounds)

    units = commands.add_parser("most-units")
    units.add_argument("preset", type=Path)
    units.add_argument("--minutes", type=fraction, required=True)
    units.set_defaults(run=_most_units)

    parent = commands.add_parser("pairs-to-extend")
    parent.add_argument("model", type=Path)
    parent.add_argument("corpora", type=Path, nargs="+")
    parent.add_argument("--pairs", required=True)
    parent.add_argument("--exp", type=Path, required=True)
    parent.set_defaults(run=_pairs_to_extend)

    data = commands.add_parser("data-of")
    data.add_argument("model", type=Path)
    data.add_argument("folders", type=Path, nargs="+")
    data.set_defaults(run=_data_of)

    best = commands.add_parser("best")
    best.add_argument("--corpus", dest="corpora", type=Path, nargs="+", required=True)
    best.add_argument("--given", type=Path, nargs="+", required=True)
    best.add_argument("--mono", type=Path, nargs="*", default=[])
    best.add_argument("--runner", nargs="+", required=True)
    best.add_argument("--preset", type=Path, required=True)
    best.add_argument("--encoding", required=True)
    best.add_argument("--given-encoding", required=True)
    best.add_argument("--minutes", type=fraction)
    best.add_argument("--updates", type=positive)
    best.add_argument("--seconds-spent", type=float, required=True)
    best.add_argument("--text", dest="text_flags", action="append", default=[])
    best.add_argument("--unit", dest="unit_flags", action="append", default=[])
    best.add_argument("train_flags", nargs="*")
    best.set_defaults(run=_best)

    excerpt = commands.add_parser("excerpt")
    excerpt.add_argument("corpora", type=Path, nargs="+")
    excerpt.add_argument("--pairs", required=True)
    excerpt.add_argument("--mono", type=Path, nargs="*", default=[])
    excerpt.add_argument("--most-pairs", type=positive)
    excerpt.add_argument("--with-parent", action="store_true")
    excerpt.add_argument("--parent-ratio", type=float)
    excerpt.add_argument("--held-out", type=positive)
    excerpt.add_argument("--out", type=Path, required=True)
    excerpt.set_defaults(run=_excerpt)

    generate = commands.add_parser("generate")
    generate.add_argument("--pairs", required=True)
    generate.add_argument("--out", type=Path, required=True)
    generate.set_defaults(run=_generate)

    lacking = commands.add_parser("lacking")
    lacking.add_argument("--pairs", required=True)
    lacking.add_argument("corpora", type=Path, nargs="+")
    lacking.set_defaults(run=_lacking)

    study = commands.add_parser("study")
    study.add_argument("--paper", required=True, choices=["wmt19", "wat21"])
    study.add_argument("--conf", type=Path, nargs="+", required=True)
    study.add_argument("--runner", nargs="+", required=True)
    study.add_argument("--exp", type=Path, required=True)
    study.add_argument("--pairs", required=True)
    study.add_argument("--tables", type=comma_separated)
    study.add_argument("--seeds", type=positive)
    study.add_argument("--jobs", type=positive)
    study.add_argument("--action", required=True, choices=["excerpt-flags", "run", "tables"])
    study.add_argument("flags", nargs="*")
    study.set_defaults(run=_study)
    return parser


if __name__ == "__main__":
    sys.exit(run_command(_parser(), None))
