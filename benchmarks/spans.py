"""python benchmarks/spans.py MODEL CORPUS: how many placeholders and numbers survive translation.

The patterns here are independent of the ones that the pipeline protects.
"""

import argparse
import re
from collections import Counter
from pathlib import Path

from fairseq_ext import Translator
from fairseq_ext.corpus.folders import HELD_OUT, Corpus, read_split

KINDS = {
    "placeholders": r"%[0-9]\b|%[A-Z][A-Z0-9_]+|%[sd]\b|\{\w*\}|\$\(\w+\)|\$[A-Za-z]\w*\$",
    "tags": r"</?[a-z]+>",
    "URLs and addresses": r"https?://[\w./-]*\w|[\w.]+@[\w.]*\w",
    "numbers": r"(?<![\w%])[0-9]+(?:[.,][0-9]+)*\b",
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model", type=Path)
parser.add_argument("corpus", type=Path)
args = parser.parse_args()
translator, corpora = Translator.load(args.model), [Corpus(args.corpus)]
for pair in translator.pairs:
    sources = [row[2] for split in HELD_OUT for row in read_split(corpora, split, pair, "utf-8")]
    translations = translator.translate(sources, *pair)
    for kind, pattern in KINDS.items():
        total = kept = 0
        for source, translation in zip(sources, translations, strict=True):
            for span, count in Counter(re.findall(pattern, source)).items():
                total += count
                kept += min(count, translation.count(span))
                if span not in translation:
                    print(f"    {span!r} of {source!r} is not in {translation!r}")
        print(f"| {pair} | {kind} | {kept} of {total} |")
