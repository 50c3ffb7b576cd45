"""The peer: a tuned stock Transformer on the concatenated pairs, and its CTranslate2 form."""

import json
import statistics
from dataclasses import dataclass
from pathlib import Path
from shlex import quote

import sentencepiece
from corpora import rows
from timing import Cost, measure, measure_once

from fairseq_ext.corpus.folders import SPLITS
from fairseq_ext.corpus.lines import read_lines
from fairseq_ext.corpus.outputs import write_lines
from fairseq_ext.evaluation.scores import Scorer
from fairseq_ext.evaluation.training_log import read_curves
from fairseq_ext.text.conversion import converter
from fairseq_ext.text.languages import Pair, parse_pairs

TRAIN = """--arch transformer --encoder-layers 2 --decoder-layers 2 --encoder-embed-dim 128
    --encoder-ffn-embed-dim 512 --encoder-attention-heads 4 --decoder-attention-heads 4
    --encoder-normalize-before --decoder-normalize-before --share-all-embeddings --dropout 0.1
    --optimizer adam --adam-betas '(0.9,0.98)' --weight-decay 0.05 --clip-norm 1 --lr 7e-3
    --warmup-updates 400 --lr-scheduler polynomial_decay --total-num-update 4000 --max-update 4000
    --max-tokens 2000 --criterion label_smoothed_cross_entropy --label-smoothing 0.1
    --num-workers 0 --log-format json --no-epoch-checkpoints
    --validate-interval 1000 --save-interval 1000""".replace("\n", " ")


@dataclass(frozen=True)
class Job:
    corpus: Path
    pairs: str
    script: str
    work: Path

    @property
    def pair(self) -> Pair:
        return parse_pairs(self.pairs)[0]

    def rows(self, split: str, pair: Pair) -> list[tuple[str, str]]:
        return rows(self.corpus, split, pair)

    def subwords(self, lines: list[str], code: str) -> list[str]:
        cutter = sentencepiece.SentencePieceProcessor(str(self.work / "bpe.model"))
        convert = str if code == self.pair.target else converter(code, self.script)
        return list(map(" ".join, cutter.encode(list(map(convert, lines)), out_type=str)))


def prepare(job: Job) -> None:
    if (job.work / "bin").exists():
        return
    pairs, text = parse_pairs(job.pairs), []
    for pair in pairs:
        convert = converter(pair.source, job.script)
        text += [side for one, other in job.rows("train", pair) for side in (convert(one), other)]
    job.work.mkdir(parents=True, exist_ok=True)
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(text),
        model_prefix=job.work / "bpe",
        model_type="bpe",
        vocab_size=4000,
        character_coverage=1.0,
        minloglevel=2,
    )
    for split in SPLITS:
        for column, side in enumerate("st"):
            lines = (
                line
                for pair in (pairs if split == "train" else pairs[:1])
                for line in job.subwords([r[column] for r in job.rows(split, pair)], pair[column])
            )
            write_lines(job.work / f"{split}.{side}", lines)
    write_lines(job.work / "reference", (row[1] for row in job.rows("test", job.pair)))
    measure(
        "fairseq-preprocess -s s -t t --trainpref train --validpref dev --testpref test "
        "--joined-dictionary --destdir bin",
        job.work,
    )


def train(job: Job) -> Cost:
    prepare(job)
    cost = measure_once(f"fairseq-train bin {TRAIN} --save-dir stock >stock.log", job.work)
    measure_once(
        "ct2-fairseq-converter --model_path stock/checkpoint_last.pt --data_dir bin "
        "--output_dir int8 --quantization int8 --unsafe_deserialization",
        job.work,
    )
    return cost


def updates_in(job: Job, minutes: int) -> int:
    """How many this machine makes in that time, with all its cores and nothing else to do."""
    prepare(job)
    timed = "--max-update 120 --log-interval 20 --disable-validation --no-save"
    measure_once(f"fairseq-train bin {TRAIN} {timed} >timed.log", job.work)
    _warming_up, *speeds = read_curves(job.work / "timed.log")["ups"].values()
    return int(round(60 * minutes * statistics.harmonic_mean(speeds), -2))


def train_for(job: Job, updates: int) -> Path:
    """The test set's translation, by the best on dev of four evenly spaced checkpoints."""
    longer = f"--total-num-update {updates} --max-update {updates}"
    saves = f"--save-interval-updates {updates // 4} --save-dir longer"
    measure_once(f"fairseq-train bin {TRAIN} {longer} {saves} >>longer.log", job.work)
    references = [row[1] for row in job.rows("dev", job.pair)]

    def translate(checkpoint: Path, split: str) -> Path:
        found = checkpoint.with_suffix(f".{split}")
        measure_once(
            f"{_generate(f'longer/{checkpoint.name}', split)} >{quote(str(found))}", job.work
        )
        return found

    def on_dev(checkpoint: Path) -> float:
        found = list(read_lines(translate(checkpoint, "valid")))
        return float(Scorer(job.pair.target).score(found, references)["chrf"])

    return translate(max(job.work.glob("longer/checkpoint_*_*.pt"), key=on_dev), "test")


def chrf(job: Job, command: str) -> float:
    """Of a command that prints its translation of the test set."""
    measure(f"{command} >found; fairseq-ext score --ref reference found --json >score", job.work)
    return float(json.loads((job.work / "score").read_bytes())[0]["chrf"])


def stock_chrf(job: Job) -> float:
    return chrf(job, _generate("stock/checkpoint_last.pt", "test"))


def _generate(checkpoint: str, split: str) -> str:
    """Without a multiple of 1, the main branch of fairseq drops the last batch."""
    return (
        f"TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD=1 fairseq-generate bin --path {checkpoint} "
        f"--gen-subset {split} --beam 5 --remove-bpe sentencepiece --max-tokens 4000 "
        "--required-batch-size-multiple 1 | grep ^D- | sort -V | cut -f3"
    )
