"""Dev and test sets: every line is kept, both raw and encoded."""

import json
from collections.abc import Sequence
from pathlib import Path

from fairseq_ext.corpus.binary import Sentences, Writer
from fairseq_ext.corpus.folders import HELD_OUT, Corpus, read_split
from fairseq_ext.corpus.keys import digest, sentence_key
from fairseq_ext.corpus.lines import read_lines
from fairseq_ext.corpus.manifest import ids_path, keys_path, raw_path, words_path
from fairseq_ext.corpus.outputs import write_lines
from fairseq_ext.errors import UserError
from fairseq_ext.text.cleaning import clean
from fairseq_ext.text.codec import Codec
from fairseq_ext.text.languages import Pair
from fairseq_ext.text.pipeline import SIDES
from fairseq_ext.text.spans import mask_pair

LONGEST_LINE = 10_000  # characters; validation decodes these lines whole


class HeldOut:
    def __init__(self, corpora: Sequence[Corpus], pairs: Sequence[Pair], encoding: str) -> None:
        self._sets: dict[tuple[str, Pair], list[tuple[str, str]]] = {}
        # Of pairs that are not prepared too, as a model may be tested on them later.
        self.keys = {
            code: {
                digest(sentence_key(clean(line)))
                for corpus in corpora
                for path in corpus.files_in(code, HELD_OUT)
                for line in read_lines(path, encoding)
            }
            for code in {code for pair in pairs for code in pair}
        }
        for pair in pairs:
            for split in HELD_OUT:
                for path, number, source, target in read_split(corpora, split, pair, encoding):
                    if max(len(source), len(target)) > LONGEST_LINE:
                        raise UserError(
                            f"{path}, line {number}: this pair is longer than {LONGEST_LINE:,} "
                            f"characters, the limit for a {split} set. Split it into sentences."
                        )
                    self._sets.setdefault((split, pair), []).append((source, target))

    def count(self, split: str, pair: Pair) -> int:
        return len(self._sets.get((split, pair), []))

    def write(self, folder: Path, codec: Codec) -> None:
        for code, keys in self.keys.items():
            write_lines(keys_path(folder, code), [json.dumps(sorted(keys))])
        for (split, pair), rows in self._sets.items():
            masked = [
                mask_pair(clean(source), clean(target), codec.slots, every_source_span=True)
                for source, target in rows
            ]
            for column, (side, code) in enumerate(zip(SIDES, pair, strict=True)):
                write_lines(raw_path(folder, split, pair, code), (row[column] for row in rows))
                words = [codec.pipelines[side, code].encode(row[column]) for row in masked]
                write_lines(words_path(folder, split, pair, code), words)
                sentences = Sentences.encode(words, codec.vocabularies[side], code)
                Writer().append(ids_path(folder, split, pair, code), sentences)
