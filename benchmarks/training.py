"""Training beside stock fairseq: tokens a second, and the time to a finished model."""

import shlex
import statistics
from pathlib import Path

import baseline
from baseline import Job
from timing import PLUGIN, compare, measure, measure_once

from fairseq_ext.corpus.outputs import write_lines
from fairseq_ext.evaluation.training_log import read_curves

OURS = (
    f"{PLUGIN} --arch lang_transformer_tiny --criterion fused_cross_entropy --optimizer muon "
    "--lr 8e-3 --clip-norm 1 --max-tokens 2000"
)


def speed(flags: str, updates: int, work: Path) -> tuple[float, float]:
    """Target tokens a second, and peak megabytes."""
    cost = measure(
        f"fairseq-train {flags} --max-update {updates} --log-interval {updates // 4} "
        "--log-format json --disable-validation --no-save >log",
        work,
    )
    curves = read_curves(work / "log")
    steady = sorted(curves["ups"])[1:]  # the first quarter warms up
    seconds = statistics.fmean(1 / curves["ups"][update] for update in steady)
    return statistics.fmean(curves["wpb"][update] for update in steady) / seconds, cost.megabytes


def throughput(job: Job) -> None:
    baseline.prepare(job)
    corpus = shlex.quote(str(job.corpus))
    measure_once(
        f"fairseq-ext prepare {corpus} --pairs {job.pairs} --vocab-size 4000 --out data", job.work
    )
    stock, memory = speed(f"bin {baseline.TRAIN}", 80, job.work)
    for precision in ("fp32", "auto"):
        ours, own_memory = speed(f"data {OURS} --precision {precision}", 160, job.work)
        print(
            f"| {job.corpus.name}, {precision} | {ours:,.0f} tokens/s, {own_memory:,.0f} MB "
            f"| {stock:,.0f} tokens/s, {memory:,.0f} MB | {ours / stock:.1f}x |",
            flush=True,
        )


def recipe(job: Job) -> str:
    write_lines(job.work / "source", (row[0] for row in job.rows("test", job.pair)))
    corpus = shlex.quote(str(job.corpus))
    return f"fairseq-ext recipe transfer --corpus {corpus} --pairs {job.pairs} --out exp"


def quick(job: Job) -> None:
    stock, ours = baseline.train(job), measure_once(recipe(job), job.work)
    scores = baseline.chrf(job, "fairseq-ext translate exp/model <source"), baseline.stock_chrf(job)
    compare(f"{job.corpus.name}, quick", ours, stock, "chrF {} against {}".format(*scores))


def plain(job: Job) -> None:
    """As on a processor with neither bf16 nor AVX-512. The peer keeps whatever it can use."""
    command = recipe(job).replace("--out exp", "--out plain -- --precision fp32")
    ours = measure_once(f"ONEDNN_MAX_CPU_ISA=AVX2 ATEN_CPU_CAPABILITY=avx2 {command}", job.work)
    note = f"chrF {baseline.chrf(job, 'fairseq-ext translate plain/model <source')}"
    compare(f"{job.corpus.name}, quick in fp32 and AVX2", ours, baseline.train(job), note)
