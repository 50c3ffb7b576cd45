"""BPE through sentencepiece, set so that it changes no character."""

import io
import re
from collections.abc import Mapping

import sentencepiece

from fairseq_ext.text.marks import WORD_START

ALL_BYTES = [f"<0x{byte:02X}>" for byte in range(256)]
_BYTES = re.compile(r"(?:<0x[0-9A-F]{2}>)+")
# sentencepiece's BPE trainer indexes the characters of a word with 16 bits.
_LONGEST_WORD = 1000


def learn_bpe(words: Mapping[str, int], size: int) -> bytes:
    """A model of about `size` units: more if the text has more letters, fewer if it is small.

    Bytes stand behind the units, so that no text is ever unknown.
    """
    kept = sorted((word[:_LONGEST_WORD], count) for word, count in words.items())
    letters = len(set("".join(word for word, _ in kept)))
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(f"{word}\t{count}" for word, count in kept),
        input_format="tsv",
        model_writer=model,
        model_type="bpe",
        vocab_size=max(size, letters + 8) + len(ALL_BYTES),
        hard_vocab_limit=False,
        character_coverage=1.0,
        byte_fallback=True,
        normalization_rule_name="identity",
        # The tokeniser has made the cuts; this one would part ZWNJ and joiners from their words.
        split_by_unicode_script=False,
        max_sentence_length=8 * _LONGEST_WORD,
        bos_id=-1,
        eos_id=-1,
        minloglevel=2,
    )
    return model.getvalue()


class Bpe:
    def __init__(self, model: bytes) -> None:
        self.model = model
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=model)

    def pieces(self) -> list[str]:
        """Every unit, by sentencepiece's own id."""
        return [self._processor.id_to_piece(i) for i in range(self._processor.get_piece_size())]

    def encode(self, words: str) -> list[int]:
        ids: list[int] = self._processor.encode(words)
        return ids


def byte_pieces(text: str) -> list[str]:
    return [ALL_BYTES[byte] for byte in text.encode()]


def join_pieces(pieces: list[str]) -> str:
    """Undo BPE. Bytes that spell no character are dropped."""
    if any(map(_BYTES.fullmatch, pieces)):
        data = b"".join(
            bytes.fromhex(piece[3:5]) if _BYTES.fullmatch(piece) else piece.encode()
            for piece in pieces
        )
        pieces = [data.decode(errors="ignore")]
    return "".join(pieces).replace(WORD_START, " ").strip()
