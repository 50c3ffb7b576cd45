"""Small random networks and batches."""

import torch

from fairseq_ext.modules.shape import Symbols, TransformerShape
from fairseq_ext.modules.transformer import LangTransformer
from fairseq_ext.text.vocabulary import EOS, PAD

TARGET_SIZE = 20


def network(seed=0, **changes):
    torch.manual_seed(seed)
    shape = TransformerShape(2, 2, embed_dim=16, ffn_dim=32, heads=2, dropout=0.0, **changes)
    return LangTransformer(shape, Symbols(30, TARGET_SIZE, True, PAD, [27, 28, 29], b"0")).eval()


def sentences(*lengths):
    rows = [torch.cat([torch.randint(4, TARGET_SIZE, (n,)), torch.tensor([EOS])]) for n in lengths]
    return torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=PAD)
