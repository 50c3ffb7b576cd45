"""What a folder of prepared data or a model folder holds, and where."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from fairseq_ext.corpus.folders import Corpus, file_name
from fairseq_ext.errors import UserError
from fairseq_ext.text.codec import Codec
from fairseq_ext.text.languages import Pair, language

FORMAT = 1
_NAME = "manifest.json"


@dataclass
class PairFacts:
    lines: dict[str, int] = field(default_factory=dict)  # kept, by split
    dropped: dict[str, int] = field(default_factory=dict)  # training pairs, by reason
    # In units of the training text:
    tokens: int = 0  # on the target side
    usual_length: int = 0  # 95% of sources are no longer
    longest_length: int = 0  # nor are 99.9%
    length_ratio: float = 1.0  # target over source


@dataclass
class Manifest:
    pairs: dict[Pair, PairFacts]  # the first is the one that the user cares about
    settings: dict[str, Any]
    members: list[dict[str, Any]] = field(default_factory=list)  # of a model: one a checkpoint

    @property
    def length_bound(self) -> tuple[float, int]:
        """(a, b): a translation has at most a * source + b tokens. Only loops reach it."""
        return 2 * max(1.0, *(facts.length_ratio for facts in self.pairs.values())), 10

    @property
    def length_penalty(self) -> float:
        """A hypothesis's log-probability is divided by its length to this power."""
        return float(self.settings.get("length_penalty", 1.0))

    def save(self, folder: Path) -> None:
        content = {
            "format": FORMAT,
            "pairs": {str(pair): asdict(facts) for pair, facts in self.pairs.items()},
            "settings": self.settings,
            "members": self.members,
        }
        (folder / _NAME).write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")

    def pairs_at_hand(self, corpora: Sequence[Corpus]) -> list[Pair]:
        """Those that the corpora have training text for."""
        return [pair for pair in self.pairs if any(each.files("train", pair) for each in corpora)]

    def choose_pair(self, source: str | None, target: str | None, folder: Path) -> Pair:
        """The first pair that fits the languages given."""
        wanted = [language(code).code if code else None for code in (source, target)]
        for pair in self.pairs:
            if all(code in (None, own) for code, own in zip(wanted, pair, strict=True)):
                return pair
        asked = "-".join(code or "any" for code in wanted)
        raise UserError(
            f"{folder} has no {asked} pair. It has {', '.join(map(str, self.pairs))}: "
            f"choose one of those, or train with {asked} in --pairs."
        )

    def route(self, source: str | None, target: str | None, folder: Path) -> list[Pair]:
        """That pair, or two that meet in a third language.

        Asked for a direction that it has never seen, a model mostly writes the wrong language.
        """
        wanted = source and target and Pair(language(source).code, language(target).code)
        if wanted and wanted not in self.pairs and wanted.source != wanted.target:
            for first in self.pairs:
                second = Pair(first.target, wanted.target)
                if first.source == wanted.source and second in self.pairs:
                    return [first, second]
        return [self.choose_pair(source, target, folder)]


def refuse_newer(name: object, version: int) -> None:
    if version > FORMAT:
        raise UserError(
            f"{name} has format version {version}, and this fairseq-ext reads up to version "
            f"{FORMAT}. Upgrade fairseq-ext."
        )


def open_folder(folder: Path) -> tuple[Manifest, Codec]:
    if not (folder / _NAME).is_file():
        raise UserError(
            f"{folder} is neither prepared data nor a model: it has no {_NAME}. Give a folder "
            "made by `fairseq-ext prepare` or `fairseq-ext pack` (a recipe's is EXP/model)."
        )
    try:
        saved = json.loads((folder / _NAME).read_bytes())
        refuse_newer(folder, saved["format"])
        pairs = {Pair(*name.split("-")): PairFacts(**f) for name, f in saved["pairs"].items()}
        if saved["members"]:
            _refuse_links_out(folder)
        codec = Codec.load(folder)
        # Codes become parts of paths.
        if not all(code.isalpha() and code in codec.languages for pair in pairs for code in pair):
            raise ValueError("a pair's language is unknown")
        return Manifest(pairs, saved["settings"], saved["members"]), codec
    except (OSError, ValueError, LookupError, TypeError, RuntimeError) as error:
        raise UserError(f"{folder} is damaged ({error!r}). Copy it again, or remake it.") from None


def _refuse_links_out(model: Path) -> None:
    for path in model.rglob("*"):
        if not (
            path.resolve().is_relative_to(model.resolve()) and (path.is_dir() or path.is_file())
        ):
            raise UserError(
                f"{path} leads out of the model folder, or is not a plain file. A model reads "
                "nothing outside itself. If you trust it, copy the folder with `cp -RL`."
            )


def open_model(folder: Path) -> tuple[Manifest, Codec]:
    manifest, codec = open_folder(folder)
    if not manifest.members:
        raise UserError(
            f"{folder} is prepared data, not a model. Make one with "
            f"`fairseq-ext pack {folder} CHECKPOINT --out MODEL`."
        )
    return manifest, codec


def ids_path(folder: Path, split: str, pair: Pair, code: str) -> Path:
    return folder / "ids" / file_name(split, pair, code)


def words_path(folder: Path, split: str, pair: Pair, code: str) -> Path:
    """Tokenised, truecased and converted, but not cut into subwords."""
    return folder / "words" / file_name(split, pair, code)


def raw_path(folder: Path, split: str, pair: Pair, code: str) -> Path:
    """Dev and test text as the user gave it."""
    return folder / "raw" / file_name(split, pair, code)


def weights_path(folder: Path, member: int) -> Path:
    return folder / ("model.pt" if member == 0 else f"model{member + 1}.pt")


def exported_path(folder: Path, target: str = "") -> Path:
    return folder / "ctranslate2" / target


def keys_path(folder: Path, code: str) -> Path:
    """The digests of a language's dev and test sentences, from every pair of the corpora."""
    return folder / "raw" / f"held_out.{code}.json"


def held_out_keys(folder: Path, code: str) -> set[int]:
    return set(json.loads(keys_path(folder, code).read_bytes()))
