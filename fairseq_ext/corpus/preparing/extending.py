"""`prepare --extend`: keep all that a model knows of text, and add what the new pairs need."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from fairseq_ext.corpus.folders import Corpus
from fairseq_ext.corpus.manifest import open_model
from fairseq_ext.corpus.preparing.options import Options
from fairseq_ext.corpus.preparing.respelling import WordCounts
from fairseq_ext.corpus.preparing.units import MOST_WORDS, learn, merged, size_for
from fairseq_ext.corpus.survey import plan_pipelines
from fairseq_ext.errors import UserError
from fairseq_ext.text.codec import Codec
from fairseq_ext.text.languages import Language, Pair
from fairseq_ext.text.marks import WORD_START
from fairseq_ext.text.pipeline import PipelineSettings, Side
from fairseq_ext.text.subwords import Bpe
from fairseq_ext.text.vocabulary import SPECIALS, Vocabulary


class Parent:
    def __init__(self, folder: Path, options: Options) -> None:
        if options.target_vocab or options.units != Options.units:
            raise UserError(
                f"{folder} has its kinds of units already. Leave out --units and --target-vocab."
            )
        self.folder, self._options = folder, options
        self.manifest, self.codec = open_model(folder)
        self._shape = self.manifest.members[0].get("shape", {})

    def pairs(self, wanted: Sequence[Pair], corpora: Sequence[Corpus]) -> list[Pair]:
        """The pairs asked for, then the model's own that the corpora have text for."""
        at_hand = self.manifest.pairs_at_hand(corpora)
        kept = [p for p in wanted[1:] if p in at_hand or p not in self.manifest.pairs]
        pairs = list(dict.fromkeys([wanted[0], *kept, *at_hand]))
        if self._shape.get("language_identity") == "none" and len({p.target for p in pairs}) > 1:
            raise UserError(
                f"{self.folder} was trained with --language-identity none, so it cannot be told "
                "which language to write. Give pairs with one target, or train a new model."
            )
        return pairs

    def plan(
        self, pairs: Sequence[Pair], scripts: Mapping[str, str]
    ) -> dict[tuple[Side, str], PipelineSettings]:
        """For new languages alone. They get the script that the old ones were converted to."""
        old = [pipeline.settings for pipeline in self.codec.pipelines.values()]
        for each in old:
            if scripts.get(each.language, each.script) != each.script:
                raise UserError(
                    f"{self.folder} knows {Language(each.language).name} in the script "
                    f"{each.script}, and the new text is in {scripts[each.language]}. Convert the "
                    "text, or give it a language code of its own, from qaa to qtz."
                )
        converted = (each.conversion for each in old if each.conversion != "original")
        wanted = next(converted, "auto") if self._options.script == "auto" else self._options.script
        every = {**{each.language: each.script for each in old}, **scripts}
        planned = plan_pipelines([*pairs, *self.manifest.pairs], every, wanted)
        return {key: each for key, each in planned.items() if key not in self.codec.pipelines}

    def vocabularies(self, counts: WordCounts) -> dict[Side, Vocabulary]:
        """Old languages are cut as before, and old target units keep their ids."""
        source, target = self.codec.vocabularies["source"], self.codec.vocabularies["target"]
        models = self._models(counts)
        symbols = list(target.symbols)
        for code, bpe in models["target"].items():
            symbols += Vocabulary.for_writing(bpe, [], counts.get(("target", code), [])).symbols
        target = Vocabulary(list(dict.fromkeys(symbols)), models["target"])
        first = target.symbols if self.codec.shares_vocabulary else SPECIALS
        words = [] if source.models else self._words(counts)
        source = Vocabulary.build(models["source"], words, models["target"], first)
        return {"source": source, "target": target}

    def _models(self, counts: WordCounts) -> dict[Side, dict[str, Bpe]]:
        """New languages' BPE is learned with the others' text, so that many units coincide."""
        models = {side: dict(each.models) for side, each in self.codec.vocabularies.items()}
        for side, own in models.items():
            new = [code for each, code in counts if each == side and code not in own]
            if new and own:
                texts = {
                    k: counts[k] for k in counts if k[0] == side or self.codec.shares_vocabulary
                }
                by_language = {code: words for (_, code), words in texts.items()}
                most = self._options.max_vocab_size
                size = self._options.vocab_size or size_for(by_language.values(), most)
                own.update(dict.fromkeys(new, learn(texts.values(), size, most)))
        return models

    def _words(self, counts: WordCounts) -> list[str]:
        old = self.codec.vocabularies["source"]
        every = merged(words for (side, _), words in counts.items() if side == "source")
        new = Counter({w: n for w, n in every.items() if WORD_START + w not in old.index})
        most = self._options.vocab_size or MOST_WORDS
        if len(new) > most and self._shape.get("source_embedding") != "sde":
            raise UserError(
                f"{self.folder} has a row for each word, and would read {len(new) - most:,} of the "
                f"{len(new):,} new words as <unk>. Make room with --vocab-size {len(new)}."
            )
        kept = map(old.word, range(old.first_word, len(old.symbols)))
        return [*kept, *(word for word, _ in new.most_common(most))]

    def joined(self, new: Codec) -> Codec:
        old = self.codec
        written = {
            code: sorted({*old.written.get(code, []), *new.written.get(code, [])})
            for code in old.written | new.written
        }
        return Codec(
            languages=list(dict.fromkeys([*old.languages, *new.languages])),
            pipelines=new.pipelines | old.pipelines,
            vocabularies=new.vocabularies,
            slots=max(old.slots, new.slots),
            written=written,
        )
