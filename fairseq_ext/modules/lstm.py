"""The attentional LSTM of the WMT19 paper: one bidirectional layer, and input feeding."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from fairseq_ext.modules.attention import blocked
from fairseq_ext.modules.dropout import Dropout
from fairseq_ext.modules.embedding import Lookup, TokensInLanguage, source_tokens
from fairseq_ext.modules.network import History, Memory, Network
from fairseq_ext.modules.packing import Packing
from fairseq_ext.modules.products import Linear
from fairseq_ext.modules.recurrence import Recurrent, lstm_cell
from fairseq_ext.modules.shape import LstmShape, Symbols

Product = Callable[[Tensor], Tensor]


class Bidirectional(nn.Module):
    """Both directions advance in one batched product."""

    def __init__(self, dim: int, hidden: int) -> None:
        super().__init__()
        self.from_input = Linear(dim, 2 * 4 * hidden)
        self.from_hidden = nn.ModuleList(Linear(hidden, 4 * hidden, False) for _ in range(2))

    def forward(self, x: Tensor, packing: Packing) -> tuple[Tensor, Tensor]:
        """From packed N x D: the packed states, N x 2H, and the last cell states, B x 2H."""
        rows, lengths = packing.rows, packing.real.sum(1)
        # The second direction reads each sentence from its own end.
        places = torch.stack([packing.positions, lengths[rows] - 1 - packing.positions], 1)
        directions = torch.arange(2, device=x.device)
        index = places, directions, rows[:, None]
        projected = self.from_input(x).view(len(x), 2, -1)
        inputs = projected.new_zeros(packing.length, 2, packing.batch, projected.shape[2])
        real = slice(packing.count)
        inputs[places[real], directions, rows[real, None]] = projected[real]  # T x 2 x B x 4H

        recur = Recurrent(
            torch.stack([linear.get_parameter("weight") for linear in self.from_hidden])
        )
        hidden = cell = x.new_zeros(2, packing.batch, inputs.shape[3] // 4)
        hiddens, cells = [], []
        for gates in inputs:
            hidden, cell = lstm_cell(gates + recur(hidden), cell)
            hiddens.append(hidden)
            cells.append(cell)
        last = torch.stack(cells)[lengths - 1, :, torch.arange(packing.batch, device=x.device)]
        return torch.stack(hiddens)[index].flatten(1), last.flatten(1)


class AttentionalLstm(Network):
    def __init__(self, shape: LstmShape, symbols: Symbols) -> None:
        super().__init__(shape, symbols)
        dim, hidden, languages = shape.embed_dim, shape.hidden_dim, len(symbols.tags)
        self.source_embedding = TokensInLanguage(shape, source_tokens(shape, symbols), languages)
        self.target_embedding = TokensInLanguage(shape, Lookup(symbols.target, dim), languages)
        self.encoder = Bidirectional(dim, hidden)
        self.bridge = Linear(2 * hidden, hidden, bias=False)
        self.from_input = Linear(dim, 4 * hidden)
        self.from_state = Linear(3 * hidden, 4 * hidden, bias=False)  # hidden, then context
        self.key = Linear(2 * hidden, hidden)
        self.query = Linear(hidden, hidden, bias=False)
        self.energy = nn.Parameter(torch.empty(hidden))
        self.readout = Linear(3 * hidden, hidden, bias=False)
        self.output = Lookup(symbols.target, hidden)
        self.dropout, self.attention_dropout = (
            Dropout(shape.dropout),
            Dropout(shape.attention_dropout),
        )
        for name, parameter in self.named_parameters():
            if ".encoding." not in name:  # SDE has set its own
                nn.init.uniform_(parameter, -0.1, 0.1)

    @property
    def output_weight(self) -> Tensor:
        return self.output.weight

    def _encode(self, source: Tensor, source_languages: Tensor, target_languages: Tensor) -> Memory:
        source, packing = self.read(source, target_languages)
        x = self.source_embedding(packing.pack(source), source_languages[packing.rows])
        states, cells = self.encoder(self.dropout(x), packing)
        keys = self.key(states)
        tensors = [
            packing.pad(states.to(keys.dtype)),
            packing.pad(2 * keys),
            self.bridge(cells).to(x.dtype),
        ]
        return Memory(tensors, blocked(packing.real[:, None]), target_languages)

    def features(self, previous: Tensor, packing: Packing, memory: Memory) -> Tensor:
        x = self.target_embedding(packing.pack(previous), memory.languages[packing.rows])
        products = Recurrent(self.from_state.weight), Recurrent(self.query.weight)
        state, cell = _start(memory, 1)
        states = []
        for gates in packing.pad(self.from_input(self.dropout(x))).unbind(1):
            state, cell = self._advance(gates, state, cell, memory, *products)
            states.append(state)
        return self.dropout(self.readout(packing.pack(torch.stack(states, 1))).tanh())

    def step(self, tokens: Tensor, memory: Memory, history: History) -> Tensor:
        width = len(tokens) // len(memory.languages)
        x = self.target_embedding(tokens, memory.languages.repeat_interleave(width))
        state, cell = history.layers[0] if history.layers else _start(memory, width)
        state, cell = self._advance(
            self.from_input(x), state, cell, memory, self.from_state, self.query
        )
        history.layers = [[state, cell]]
        return self.readout(state).tanh()

    def _advance(
        self,
        gates: Tensor,
        state: Tensor,
        cell: Tensor,
        memory: Memory,
        recur: Product,
        ask: Product,
    ) -> tuple[Tensor, Tensor]:
        """`state` is the hidden state and the attention's context, side by side."""
        values, keys, _ = memory.tensors  # B x S x 2H; B x S x H, doubled
        hidden, cell = lstm_cell(gates + recur(state), cell)
        query = ask(hidden).view(len(keys), -1, 1, keys.shape[2])  # B x hypotheses x 1 x H
        # tanh(x) is 2 sigmoid(2x) - 1, which is far quicker, and the softmax ignores the 1.
        scores = torch.add(keys[:, None], query, alpha=2).sigmoid_() @ (2 * self.energy)
        weights = self.attention_dropout((scores + memory.mask).softmax(2))
        context = (weights.to(values.dtype) @ values).flatten(0, 1)
        return torch.cat([hidden.to(context.dtype), context], 1), cell


def _start(memory: Memory, hypotheses: int) -> tuple[Tensor, Tensor]:
    cell = memory.tensors[2].repeat_interleave(hypotheses, 0)
    return nn.functional.pad(cell.tanh(), (0, 2 * cell.shape[1])), cell
