"""A preset and the sizes of the data, turned into the flags of `fairseq-train`."""

import argparse
import configparser
import math
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from fairseq_ext.corpus.folders import SPLITS, SYNTHETIC, Corpus
from fairseq_ext.corpus.manifest import PairFacts, open_folder, weights_path
from fairseq_ext.errors import UserError
from fairseq_ext.text.languages import Pair
from fairseq_ext.workflow.parents import as_flags, first_member

_VALIDATIONS = 4
_LOG_LINES = 100
_SAMPLING_FLAGS = ("--pairs", "--pair-sampling", "--pair-temperature")
_LONGEST_UNSCORED = 2000  # updates


def needs_import(paths: Sequence[Path], pairs: Sequence[Pair]) -> bool:
    """Whether there are files to read, or the first pair lacks a dev or test set."""
    if not all(path.is_dir() for path in paths):
        return True
    corpora = list(map(Corpus, paths))
    all_are_corpora = all(any(map(corpus.pairs, SPLITS)) for corpus in corpora)
    has_sets = all(any(corpus.files(split, pairs[0]) for corpus in corpora) for split in SPLITS)
    return not (all_are_corpora and has_sets)


class Preset:
    def __init__(self, path: Path) -> None:
        self.sections = configparser.ConfigParser(interpolation=None)
        self.path = path
        try:
            self.sections.read_string(path.read_text(encoding="utf-8-sig"))
        except configparser.Error as error:
            raise UserError(f"--preset {path}: {error.message.splitlines()[0]} Mend it.") from None

    def _value(self, section: str, name: str, read: Any) -> Any:
        try:
            return read(self.sections[section][name])
        except KeyError, ValueError:
            raise UserError(
                f"--preset {self.path} has no usable {name} under [{section}]. Copy that line "
                "from a preset in the recipe's conf folder."
            ) from None

    def rule(self, name: str, section: str = "rules") -> float:
        return self._value(section, name, float)

    def words(self, section: str, name: str = "flags") -> list[str]:
        return self._value(section, name, shlex.split)

    def updates(self, tokens: int, most: float | None = None) -> int:
        """For a text of so many target tokens."""
        wanted = self.rule("passes") * tokens / self.rule("max_tokens")
        return round(
            min(max(wanted, self.rule("fewest_updates")), most or self.rule("most_updates"))
        )

    def student_flags(self, data: Path, teacher: Path) -> list[str]:
        """A Transformer with a shallow decoder. It starts from its teacher if that is one too."""
        member = first_member(teacher)
        shape, updates, start = member["shape"], None, []
        if "decoder_layers" in shape:
            updates = max(round(self.rule("share_of_updates", "student") * member["updates"]), 1)
            start = ["--start-from", str(weights_path(teacher, 0))]
        else:
            shape = {name: shape[name] for name in shape if name.startswith(("source_", "sde_"))}
        return self.flags(data, updates, [*as_flags(shape), *start, *self.words("student")])

    def flags(self, data: Path, updates: int | None, overrides: Sequence[str]) -> list[str]:
        """`overrides` are the user's own flags. They come last, and so win."""
        pairs = open_folder(data)[0].pairs
        reader = argparse.ArgumentParser(prog="fairseq-train", add_help=False, allow_abbrev=False)
        reader.add_argument("--max-update", type=int, default=updates)
        for flag in _SAMPLING_FLAGS:
            reader.add_argument(flag, dest="sampling")
        given, _ = reader.parse_known_args(overrides)
        updates = given.max_update or self.updates(sum(facts.tokens for facts in pairs.values()))
        passes = updates * self.rule("max_tokens") / next(iter(pairs.values())).tokens
        weights, finish_share = self._shares(pairs)
        if self.sections.has_option("rules", "most_finish_passes"):
            finish_share = min(finish_share, round(self.rule("most_finish_passes") / passes, 3))
        chosen = {
            "max_update": updates,
            "max_tokens": round(self.rule("max_tokens")),
            "pair_weights": ",".join(f"{weight:.4g}" for weight in weights),
            "finish_share": finish_share,
            "save_interval_updates": min(math.ceil(updates / _VALIDATIONS), _LONGEST_UNSCORED),
            "log_interval": min(math.ceil(updates / _LOG_LINES), 100),
        }
        if given.sampling:
            del chosen["pair_weights"]
        common = self.words("fairseq-train")
        # Variation slows a short run, and pays once the child's text would be learnt by heart.
        if "variation" in self.sections and passes >= self.rule("fewest_passes", "variation"):
            common += self.words("variation")
        return [*common, *as_flags(chosen), *overrides]

    def _shares(self, pairs: Mapping[Pair, PairFacts]) -> tuple[list[float], float]:
        """Each pair's weight, and the finish's share of the updates."""
        child, *sizes = (f.lines["train"] + f.lines.get(SYNTHETIC, 0) for f in pairs.values())
        # The more the relatives outweigh the child, the more of the training they get.
        relatives_share = min(
            self.rule("relatives_weight") * math.sqrt(sum(sizes) / child),
            self.rule("most_for_relatives"),
        )
        is_mixed = sizes or any(facts.lines.get(SYNTHETIC) for facts in pairs.values())
        finish_share = self.rule("finish_share") if is_mixed else 0
        if len({pair.target for pair in pairs}) > 1:
            # A finish would make the model forget how to write the other languages.
            relatives_share, finish_share = relatives_share * (1 - finish_share), 0
        roots = [math.sqrt(size) for size in sizes]
        weights = [1 - relatives_share, *(relatives_share * root / sum(roots) for root in roots)]
        return weights, finish_share
