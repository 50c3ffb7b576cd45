"""python benchmarks/speed.py DATA --work FOLDER: us and our peers, side by side.

Each row is: the job, ours, the peer's, how many times faster we are. Trained models stay in FOLDER
with the times that they took, so a second run times translation alone.
"""

import argparse
from pathlib import Path

import lstm
import training
import translation
from baseline import Job
from translation import COMMANDS

PARTS = ("throughput", "quick", "plain", "translate", "search", "lstm")
CORPORA = ("short", "long")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="has libreoffice-ui, -help, bible and kaznu-news")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--lines", nargs="+", choices=CORPORA, default=CORPORA)
    args = parser.parse_args()
    data, work = args.data.absolute(), args.work.absolute()
    jobs = {
        "short": Job(data / "libreoffice-ui", "kk-en,tr-en", "roman", work / "short"),
        "long": Job(data / "bible", "mr-en", "original", work / "long"),
    }
    plans = {
        "short": {1: ["translate"], 20_000: list(COMMANDS), 100_000: ["translate, student"]},
        "long": {2000: ["translate"]},
    }
    for part in args.parts:
        print(f"## {part}", flush=True)
        if part == "lstm":
            names = "kaznu-news", "libreoffice-ui", "libreoffice-help"
            lstm.run([data / name for name in names], work / "lstm")
            continue
        for name in args.lines:
            if part == "translate":
                translation.against_ctranslate2(jobs[name], plans[name])
            elif part == "search":
                translation.search(jobs[name])
            else:
                getattr(training, part)(jobs[name])


if __name__ == "__main__":
    main()
