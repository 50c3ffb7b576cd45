"""The whole path between a user's text and a model's ids. It is saved with data and models."""

import fnmatch
import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from fairseq_ext.text import marks
from fairseq_ext.text.cleaning import clean
from fairseq_ext.text.pipeline import SIDES, Pipeline, PipelineSettings, Side
from fairseq_ext.text.spans import Span, mask
from fairseq_ext.text.subwords import Bpe
from fairseq_ext.text.unmasking import unmask
from fairseq_ext.text.vocabulary import Vocabulary

FOLDER = "codec"


@dataclass(frozen=True)
class Source:
    """A cleaned sentence, with what is needed to finish its translation."""

    text: str
    masked: str
    spans: list[Span]

    @property
    def has_words(self) -> bool:
        """Anything else, such as a lone number or URL, is copied instead of translated."""
        return any(map(str.isalpha, self.masked))


@dataclass
class Codec:
    languages: list[str]  # a language's place here is its id in a model
    pipelines: dict[tuple[Side, str], Pipeline]
    vocabularies: dict[Side, Vocabulary]
    slots: int  # how many slot symbols the training text taught
    written: dict[str, list[int]]  # for each target language, the ids in its training text

    @property
    def shares_vocabulary(self) -> bool:
        """Whether the source's symbols start with all of the target's."""
        source, target = (self.vocabularies[side].symbols for side in SIDES)
        return source[: len(target)] == target

    @property
    def fingerprint(self) -> bytes:
        """Equal for two codecs only if every id means the same in both."""
        meanings = [self.languages, *(self.vocabularies[side].symbols for side in SIDES)]
        return hashlib.sha256(json.dumps(meanings).encode()).digest()[:16]

    def _encode(self, masked: str, side: Side, code: str) -> list[int]:
        return self.vocabularies[side].encode(self.pipelines[side, code].encode(masked), code)

    def read_source(self, line: str) -> Source:
        text = clean(line)
        return Source(text, *mask(text, self.slots))

    def encode_source(self, source: Source, code: str) -> list[int]:
        return self._encode(source.masked, "source", code)

    def encode_target(self, line: str, code: str) -> list[int]:
        """With spans spelt out, not in slots."""
        return self._encode(marks.escape(clean(line)), "target", code)

    def decode_target(self, ids: Iterable[int], code: str, source: Source) -> str:
        pipeline = self.pipelines["target", code]
        script = pipeline.settings.script
        if not source.has_words:
            masked, spans = mask(source.text, len(marks.SLOTS))
            return unmask(masked, source.text, spans, len(marks.SLOTS), script)
        masked = pipeline.decode(self.vocabularies["target"].decode(ids))
        return clean(unmask(masked, source.text, source.spans, self.slots, script))

    def files(self) -> dict[str, bytes]:
        models = list(dict.fromkeys(m for s in SIDES for m in self.vocabularies[s].models.values()))
        files = {f"bpe.{number}.model": bpe.model for number, bpe in enumerate(models)}
        for side, vocabulary in self.vocabularies.items():
            numbers = {code: models.index(bpe) for code, bpe in vocabulary.models.items()}
            files[f"vocabulary.{side}.json"] = _json(bpe=numbers, symbols=vocabulary.symbols)
        for (side, code), pipeline in self.pipelines.items():
            files[f"pipeline.{side}.{code}.json"] = _json(**asdict(pipeline.settings))
        files["codec.json"] = _json(
            languages=self.languages, slots=self.slots, written=self.written
        )
        return files

    @classmethod
    def of(cls, files: Mapping[str, bytes]) -> Codec:
        models = {name: Bpe(files[name]) for name in fnmatch.filter(files, "bpe.*.model")}
        vocabularies = {}
        for side in SIDES:
            saved = json.loads(files[f"vocabulary.{side}.json"])
            by_language = {code: models[f"bpe.{n}.model"] for code, n in saved["bpe"].items()}
            vocabularies[side] = Vocabulary(saved["symbols"], by_language)
        names = sorted(fnmatch.filter(files, "pipeline.*.json"))
        settings = [PipelineSettings(**json.loads(files[name])) for name in names]
        if not all(each.language.isalpha() and each.side in SIDES for each in settings):
            raise ValueError("a pipeline's language or side is unknown")  # they name its file
        return cls(
            pipelines={(each.side, each.language): Pipeline(each) for each in settings},
            vocabularies=vocabularies,
            **json.loads(files["codec.json"]),
        )

    def save(self, parent: Path) -> None:
        (parent / FOLDER).mkdir()
        for name, content in self.files().items():
            (parent / FOLDER / name).write_bytes(content)

    @classmethod
    def load(cls, parent: Path) -> Codec:
        return cls.of({path.name: path.read_bytes() for path in (parent / FOLDER).glob("[!.]*.*")})


def _json(**content: object) -> bytes:
    return (json.dumps(content, ensure_ascii=False) + "\n").encode()
