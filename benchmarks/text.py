"""python benchmarks/text.py DATA [JOB...]: romanising and `prepare`, beside the usual tools.

DATA is a folder of corpus folders, among them tatoeba, kaznu-news and bible.
"""

import argparse
import itertools
import random
import shlex
import tempfile
from pathlib import Path

from timing import compare, measure

from fairseq_ext.corpus.folders import SPLITS, Corpus, file_name, read_split
from fairseq_ext.corpus.lines import read_lines
from fairseq_ext.corpus.manifest import open_folder
from fairseq_ext.corpus.outputs import write_lines
from fairseq_ext.text.cleaning import clean
from fairseq_ext.text.languages import Language, Pair

CHAIN = f"python {shlex.quote(str(Path(__file__).with_name('chain.py').absolute()))}"
INDIC = ["bn", "gu", "hi", "kn", "ml", "mr", "or", "pa", "ta", "te"]
SEED = 1


def romanise(data: Path, work: Path) -> None:
    corpora = [Corpus(path) for path in sorted(data.iterdir()) if path.is_dir()]
    for code, count in [("kk", 20_000), ("tr", 20_000), ("kk", 200_000), ("tr", 200_000)]:
        files = [path for corpus in corpora for path in corpus.files_in(code, SPLITS)]
        lines = sorted({clean(line) for path in files for line in read_lines(path)})
        random.Random(SEED).shuffle(lines)
        write_lines(work / "in", itertools.islice(itertools.cycle(lines), count))
        ours = measure(f"fairseq-ext text --lang {code} --script roman <in >ours", work)
        peer = measure(f"uroman -l {Language(code).alpha3} -i in -o peer --silent", work)
        both = zip(read_lines(work / "ours"), read_lines(work / "peer"), strict=True)
        differing = [(a, b) for a, b in both if a != b]
        note = f"{len(differing)} lines differ {differing[:2] or ''}"
        compare(f"{code}, {count:,} lines ({min(count, len(lines)):,} distinct)", ours, peer, note)


def against_chain(folders: list[Path], codes: list[str], work: Path) -> None:
    """The chain runs as many of its commands side by side as there are cores."""
    corpora = list(map(Corpus, folders))
    pairs = [Pair(code, "en") for code in codes]
    names = []
    for split, pair in itertools.product(SPLITS, pairs):
        rows = [row[2:] for row in read_split(corpora, split, pair, "utf-8")]
        for column, code in enumerate(pair):
            names.append((file_name(split, pair, code), code))
            write_lines(work / names[-1][0], (row[column] for row in rows))
    ours = measure(f"fairseq-ext prepare . --pairs {','.join(map(str, pairs))} --out data", work)
    size = len(open_folder(work / "data")[1].vocabularies["source"].symbols)

    def tokenise(code: str) -> str:
        if code in INDIC:
            return f"{CHAIN} indic {code}"
        moses = f"sacremoses -q -l {code} normalize tokenize -x"
        return moses if code == "en" else f"uroman -l {Language(code).alpha3} --silent | {moses}"

    def together(commands: list[str]) -> str:
        listed = " ".join(map(shlex.quote, commands))
        return f"printf '%s\\0' {listed} | xargs -0 -n1 -P$(nproc) sh -c\n"

    script = (
        together([f"({tokenise(code)}) <{name} >{name}.tok" for name, code in names])
        + f"{CHAIN} spm_train bpe {size} train.*.tok\n"
        + "tail -n +4 bpe.vocab | cut -f1 | sed 's/$/ 1/' >dict.txt\n"
        + together([f"{CHAIN} spm_encode bpe.model <{name}.tok >bpe.{name}" for name, _ in names])
        + together(
            [
                f"fairseq-preprocess -s {p.source} -t en --joined-dictionary --srcdict dict.txt "
                f"--trainpref bpe.train.{p} --validpref bpe.dev.{p} --testpref bpe.test.{p} "
                f"--destdir bin.{p}"
                for p in pairs
            ]
        )
    )
    compare(" with ".join(folder.name for folder in folders), ours, measure(script, work))


def turkic(data: Path, work: Path) -> None:
    against_chain([data / "tatoeba", data / "kaznu-news"], ["kk", "tr"], work)


def indic(data: Path, work: Path) -> None:
    against_chain([data / "bible"], INDIC, work)


def main() -> None:
    jobs = {job.__name__: job for job in (romanise, turkic, indic)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(jobs))
    args = parser.parse_args()
    print("| Job | fairseq-ext | Peer | Ratio |\n| --- | --- | --- | --- |")
    for name in args.jobs or jobs:
        with tempfile.TemporaryDirectory() as work:
            jobs[name](args.data, Path(work))


if __name__ == "__main__":
    main()
