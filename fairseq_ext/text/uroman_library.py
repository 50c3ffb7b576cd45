"""uroman itself, reading the rules of a stretch of Unicode only when it meets one of its letters.

Reading them all takes seconds, which is longer than most jobs.
"""

import re
import tempfile
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import uroman

_PAGE = 128  # code points
_RULE = re.compile(r'^(?:::cp \S+ )?::s (?:["“\'](?=\S*["”\']))?(.).*\n', re.MULTILINE)
_PINYIN = re.compile(r"^([^#\s]).*\n", re.MULTILINE)
_ALWAYS = " –"  # the dash stands for the consonant in Thai and Lao vowel patterns


class OnDemandUroman(uroman.Uroman):
    def __init__(self) -> None:
        # For each file, in the library's order: its loader, and its lines by page.
        self._waiting: list[tuple[Callable[[str], None], dict[int, list[str]]]] = []
        self._pages: set[int] = set()
        self._groups: dict[str, list[str]] = {}
        super().__init__()

    def load_rom_file(self, filename: str, provenance: str, **options: Any) -> None:
        load = partial(super().load_rom_file, provenance=provenance, **options)
        if options["file_format"] == "u2r":
            pattern = re.compile(r"^::u (\w+).*\n", re.MULTILINE)
            self._defer(load, filename, pattern, lambda code: int(code, 16))
        else:
            self._defer(load, filename, _RULE, ord)

    def load_chinese_pinyin_file(self, filename: str, **options: Any) -> None:
        self._defer(partial(super().load_chinese_pinyin_file, **options), filename, _PINYIN, ord)

    def _defer(
        self,
        load: Callable[[str], None],
        name: str,
        rule: re.Pattern[str],
        point: Callable[[str], int],
    ) -> None:
        pages = defaultdict(list)
        for match in rule.finditer(Path(name).read_text(encoding="utf-8") + "\n"):
            pages[point(match[1]) // _PAGE].append(match[0])
        self._waiting.append((load, pages))

    def _read_rules_of(self, text: str) -> None:
        letters = text + unicodedata.normalize("NFKD", text) + _ALWAYS
        if new := {ord(letter) // _PAGE for letter in letters} - self._pages:
            self._pages |= new
            self._groups.clear()
            with tempfile.TemporaryDirectory() as folder:
                for load, pages in self._waiting:
                    if lines := [line for page in new for line in pages.pop(page, [])]:
                        Path(folder, "rules").write_text("".join(lines), encoding="utf-8")
                        load(f"{folder}/rules")

    def romanize_string_core(self, s: str, *args: Any, **options: Any) -> Any:
        self._read_rules_of(s)
        return super().romanize_string_core(s, *args, **options)

    def word(self, word: str, alpha3: str) -> str:
        try:
            return str(self.romanize_string(word, lcode=alpha3))
        except OSError:
            raise
        except Exception:  # such as an unfinished Chinese fraction; the line must not be lost
            return "".join(self.word(c, alpha3) for c in word) if len(word) > 1 else word

    def letter_groups(self, letters: str, alpha3: str) -> list[str]:
        """Runs of letters with a rule of their own in this language, on the pages of `letters`."""
        self._read_rules_of(letters)
        if alpha3 not in self._groups:
            self._groups[alpha3] = [
                group
                for group, rules in self.rom_rules.items()
                if len(group) > 1 and any(not r["lcodes"] or alpha3 in r["lcodes"] for r in rules)
            ]
        return self._groups[alpha3]
