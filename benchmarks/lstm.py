"""python benchmarks/lstm.py CORPUS...: attentional_lstm_wmt19 with SDE, with BPE, and stock lstm.

All write the same English units, so the ratio of target tokens a second is that of an epoch's time.
Decoding uses untrained models, which all write --max-len-b tokens for every sentence.
"""

import argparse
import re
import shlex
import statistics
import tempfile
from pathlib import Path

from timing import measure

from fairseq_ext.corpus.lines import read_lines
from fairseq_ext.corpus.manifest import open_folder, words_path
from fairseq_ext.corpus.outputs import write_lines
from fairseq_ext.evaluation.training_log import read_curves
from fairseq_ext.text.pipeline import SIDES

PLUGIN = '--user-dir "$(fairseq-ext user-dir)" --task multilingual_concat'
OURS = (
    f"{PLUGIN} --arch attentional_lstm_wmt19 --language-identity none --optimizer fused_adam "
    "--criterion fused_cross_entropy --label-smoothing 0"
)
SYSTEMS = {
    "joint BPE": f"bpe {OURS}",
    "full SDE": f"words {OURS} --source-embedding sde",
    "joint BPE, fp32": f"bpe {OURS} --precision fp32",
    "full SDE, fp32": f"words {OURS} --source-embedding sde --precision fp32",
    "stock lstm": "stock --arch lstm --encoder-bidirectional --encoder-embed-dim 128 "
    "--decoder-embed-dim 128 --encoder-hidden-size 512 --decoder-hidden-size 512 "
    "--decoder-out-embed-dim 512 --dropout 0.3 --optimizer adam --num-workers 0",
}
COMMON = "--max-tokens 800 --clip-norm 5 --sentence-avg --disable-validation --log-format json"


def prepare_for_stock(work: Path) -> None:
    """The same ids, as text for fairseq-preprocess."""
    manifest, codec = open_folder(work / "bpe")
    for column, side in enumerate(SIDES):
        vocabulary = codec.vocabularies[side]
        lines = (
            " ".join(map(str, vocabulary.encode(line, pair[column])[:-1]))
            for pair in manifest.pairs
            for line in read_lines(words_path(work / "bpe", "train", pair, pair[column]))
        )
        write_lines(work / f"ids.{side}", lines)
    measure("fairseq-preprocess -s source -t target --trainpref ids --destdir stock", work)


def train(work: Path, updates: int) -> None:
    prepare_for_stock(work)
    for system, flags in SYSTEMS.items():
        cost = measure(
            f"fairseq-train {flags} {COMMON} --lr 0.001 --max-update {updates} "
            "--log-interval 10 --no-save --skip-invalid-size-inputs-valid-test >log",
            work,
        )
        # The first ten updates warm up.
        speed = statistics.harmonic_mean(list(read_curves(work / "log")["wps"].values())[1:])
        print(f"| {system} | {speed:,.0f} target tokens/s | {cost.megabytes:,.0f} MB |", flush=True)


def decode(work: Path) -> None:
    for system in ("joint BPE", "full SDE"):
        data = SYSTEMS[system].split()[0]
        save = f"--lr 0 --max-update 1 --save-dir {data}.run"
        measure(f"fairseq-train {SYSTEMS[system]} {COMMON} {save}", work)
        cost = measure(
            f"fairseq-generate {data} {PLUGIN} --path {data}.run/checkpoint_last.pt "
            "--gen-subset valid --batch-size 64 --max-len-a 0 --max-len-b 20 >log 2>&1",
            work,
        )
        speed = re.findall(r"([\d.]+) sentences/s", (work / "log").read_text())[0]
        print(f"| {system} | {speed} sentences/s | {cost} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+", help="with kk-en and tr-en")
    parser.add_argument("--updates", type=int, default=60, help="0 times decoding alone")
    args = parser.parse_args()
    corpora = shlex.join(str(path.absolute()) for path in args.corpora)
    prepare = f"fairseq-ext prepare {corpora} --pairs kk-en,tr-en --script roman"
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        measure(f"{prepare} --vocab-size 32000 --target-vocab 8000 --out bpe", work)
        measure(f"{prepare} --units words --target-vocab bpe --out words", work)
        if args.updates:
            train(work, args.updates)
        decode(work)


if __name__ == "__main__":
    main()
