"""python benchmarks/scale.py DATA: do time and memory grow no faster than the text?

Each process may take 2 GB, which leaves out files that it maps. The text is tatoeba's Turkish,
drawn again and again, with a number added so that no pair is a duplicate.
"""

import argparse
import os
import random
import tempfile
from pathlib import Path

from timing import PLUGIN, measure

from fairseq_ext.corpus.folders import Corpus, file_name, read_split
from fairseq_ext.corpus.outputs import write_rows
from fairseq_ext.text.languages import Pair

PAIR = Pair("tr", "en")
CAP = "ulimit -d 2000000"
TRAIN = f"""fairseq-train {PLUGIN} --arch lang_transformer_tiny --embed-dim 64 --ffn-dim 128
    --encoder-layers 1 --decoder-layers 1 --criterion fused_cross_entropy --optimizer muon --lr 1e-2
    --lr-scheduler warmup_stable_decay --max-tokens 2000 --disable-validation""".replace("\n", " ")
JOBS = {
    "prepare": "fairseq-ext prepare text --pairs tr-en --out data",
    "fairseq-train, 10 updates": f"{TRAIN} data --max-update 10",
    "backtranslate": "fairseq-ext backtranslate data --mono text/train.tr-en.en --model ../model "
    "--beam 1 --out more",
    "translate": "fairseq-ext translate ../model --beam 1 <text/train.tr-en.tr >out",
}


def write_text(rows: list[tuple[str, str]], count: int, folder: Path) -> None:
    chance = random.Random(1)
    drawn = ([f"{n} {side}" for side in chance.choice(rows)] for n in range(count))
    write_rows([folder / "text" / file_name("train", PAIR, code) for code in PAIR], drawn)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="has tatoeba")
    parser.add_argument("--pairs", type=int, nargs="+", default=[200_000, 2_000_000])
    args = parser.parse_args()
    rows = [row[2:] for row in read_split([Corpus(args.data / "tatoeba")], "train", PAIR, "utf-8")]
    with tempfile.TemporaryDirectory() as work:
        # The model is small, so that the work around it shows.
        write_text(rows, 30_000, Path(work))
        measure(
            "fairseq-ext prepare text --pairs tr-en,en-tr --vocab-size 2000 --out data; "
            f"{TRAIN} data --max-update 500; "
            "fairseq-ext pack data checkpoints/checkpoint_last.pt --out model",
            Path(work),
        )
        for count in args.pairs:
            folder = Path(work, str(count))
            write_text(rows, count, folder)
            for name, command in JOBS.items():
                before = sum(os.times()[2:4])
                cost = measure(f"{CAP}; {command}", folder)
                used = sum(os.times()[2:4]) - before
                print(f"| {name} | {count:,} | {used:.0f} s of processor | {cost} |", flush=True)


if __name__ == "__main__":
    main()
