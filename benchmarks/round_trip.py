"""python benchmarks/round_trip.py DATA: do lines come back from a model's ids as they went in?

DATA is a folder of corpus folders. Each language gets a target pipeline and a vocabulary learned
from a sample of its training text (or of its test text, if it has no other), in Devanagari where it
is Indic. Then every line of it in any file is encoded and decoded.
"""

import argparse
import itertools
import tempfile
from collections import defaultdict
from pathlib import Path

from fairseq_ext.corpus.folders import SPLITS, Corpus, file_name, read_split
from fairseq_ext.corpus.lines import read_lines
from fairseq_ext.corpus.outputs import write_lines
from fairseq_ext.corpus.preparing.options import Options
from fairseq_ext.corpus.preparing.prepare import prepare
from fairseq_ext.text import marks
from fairseq_ext.text.cleaning import clean
from fairseq_ext.text.codec import Codec
from fairseq_ext.text.indic import BLOCKS
from fairseq_ext.text.languages import Language, Pair

SAMPLE = 5000


def learn(corpora: list[Corpus], pair: Pair) -> Codec:
    every = (row[2:] for split in SPLITS for row in read_split(corpora, split, pair, "utf-8"))
    rows = list(itertools.islice(every, SAMPLE))
    script = "devanagari" if Language(pair.target).script in BLOCKS else "original"
    with tempfile.TemporaryDirectory() as name:
        for column, code in enumerate(pair):
            write_lines(Path(name, file_name("train", pair, code)), (row[column] for row in rows))
        return prepare([Path(name)], [pair], Path(name, "data"), Options(script))[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    corpora = [Corpus(path) for path in sorted(parser.parse_args().data.iterdir()) if path.is_dir()]
    partners = defaultdict(list)
    for pair in (pair for corpus in corpora for split in SPLITS for pair in corpus.pairs(split)):
        partners[pair.source].append(pair.target)
        partners[pair.target].append(pair.source)

    print("| Language | Distinct lines | Changed | Equal |\n| --- | --- | --- | --- |")
    for code, (partner, *_) in sorted(partners.items()):
        codec = learn(corpora, Pair(partner, code))
        pipeline, vocabulary = codec.pipelines["target", code], codec.vocabularies["target"]
        files = [path for corpus in corpora for path in corpus.files_in(code, SPLITS)]
        lines = {clean(line) for path in files for line in read_lines(path)}
        changed = []
        for line in sorted(lines):
            back = marks.unescape(
                pipeline.decode(vocabulary.decode(codec.encode_target(line, code)))
            )
            if back != line:
                changed.append((line, back))
        share = 1 - len(changed) / len(lines)
        print(f"| {code} | {len(lines):,} | {len(changed)} | {share:.2%} |", flush=True)
        for line, back in changed[:3]:
            print(f"    {line!r}\n    {back!r}")


if __name__ == "__main__":
    main()
