"""An ensemble's member that cuts its source otherwise than the data does, such as SDE beside BPE.

Both ways of cutting lose nothing, so the data's ids are spelt out and cut again.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

from fairseq_ext.text.codec import Codec
from fairseq_ext.text.vocabulary import PAD


def can_reread(given: Codec, own: Codec) -> bool:
    both = given.pipelines.keys() & own.pipelines.keys()
    return given.vocabularies["target"].symbols == own.vocabularies["target"].symbols and all(
        given.pipelines[key].settings.conversion == own.pipelines[key].settings.conversion
        for key in both
    )


@dataclass
class Rereader:
    given: Codec
    own: Codec

    def __call__(self, source: Tensor, *languages: Tensor) -> tuple[Tensor, ...]:
        spell, vocabulary = (
            self.given.vocabularies["source"].decode,
            self.own.vocabularies["source"],
        )
        vocabulary.forget_new_words()
        codes = [[self.given.languages[n] for n in side.tolist()] for side in languages]
        rows = [
            torch.tensor(vocabulary.encode(spell(ids), code))
            for ids, code in zip(source.tolist(), codes[0], strict=True)
        ]
        padded = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=PAD)
        own_ids = (source.new_tensor(list(map(self.own.languages.index, side))) for side in codes)
        return padded.to(source.device), *own_ids
