"""Choose and learn the vocabularies."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor

from fairseq_ext.corpus.preparing.options import Options
from fairseq_ext.corpus.preparing.respelling import WordCounts
from fairseq_ext.text.marks import SLOTS
from fairseq_ext.text.pipeline import Side
from fairseq_ext.text.subwords import Bpe, learn_bpe
from fairseq_ext.text.vocabulary import Vocabulary

MOST_WORDS = 64_000
_EXAMPLES_OF_A_SLOT = 25
# BPE's time and memory follow the number of distinct words, and the rarest decide no merge.
_MOST_WORDS_FOR_BPE = 500_000


def size_for(texts: Iterable[Counter[str]], most: int) -> int:
    """About as many units as there are words that recur. A small model learns those best whole.

    `texts` has the word counts of each language.
    """
    size = sum(11 * math.sqrt(words.total()) for words in texts)
    return min(max(int(round(size, -2)), 1000), most)


def taught_slots(counts: WordCounts) -> int:
    """How many slot symbols, from the first, are frequent enough for a model to learn to copy."""
    sources = [words for (side, _), words in counts.items() if side == "source"]
    return sum(sum(words[slot] for words in sources) >= _EXAMPLES_OF_A_SLOT for slot in SLOTS)


def merged(counters: Iterable[Counter[str]]) -> Counter[str]:
    total: Counter[str] = Counter()
    for counter in counters:
        total.update(counter)
    return total


def learn(texts: Collection[Counter[str]], size: int | None, most: int) -> Bpe:
    size, words = size or size_for(texts, most), merged(texts)
    if len(words) > _MOST_WORDS_FOR_BPE:
        words = Counter(dict(words.most_common(_MOST_WORDS_FOR_BPE)))
    return Bpe(learn_bpe(words, size))


def learn_vocabularies(
    counts: WordCounts, options: Options, given_target: Vocabulary | None
) -> dict[Side, Vocabulary]:
    sources = {code: words for (side, code), words in counts.items() if side == "source"}
    targets = {code: words for (side, code), words in counts.items() if side == "target"}
    size, most = options.vocab_size, options.max_vocab_size
    if options.target_vocab == "shared" or (
        not options.target_vocab and options.units == "joint-bpe"
    ):
        bpe = learn(counts.values(), size or size_for((targets | sources).values(), most), most)
        target = Vocabulary.for_writing(bpe, targets, merged(targets.values()))
        source = Vocabulary.build(dict.fromkeys(sources, bpe), [], targets, first=target.symbols)
        return {"source": source, "target": target}

    # sentencepiece lets go of the interpreter while it learns.
    with ThreadPoolExecutor() as threads:
        target_side = threads.submit(lambda: given_target or _own_target(targets, options))
        models, words = {}, []
        if options.units == "joint-bpe":
            models = dict.fromkeys(sources, learn(sources.values(), size, most))
        elif options.units == "separate-bpe":
            each = size and max(size // len(sources), 1)  # the size is a total
            learned = threads.map(lambda own: learn([own], each, most), sources.values())
            models = dict(zip(sources, learned, strict=True))
        else:
            words = [word for word, _ in merged(sources.values()).most_common(size or MOST_WORDS)]
        return {
            "source": Vocabulary.build(models, words, targets),
            "target": target_side.result(),
        }


def _own_target(targets: dict[str, Counter[str]], options: Options) -> Vocabulary:
    bpe = learn(targets.values(), int(options.target_vocab or 0), options.max_vocab_size)
    return Vocabulary.for_writing(bpe, targets, merged(targets.values()))
