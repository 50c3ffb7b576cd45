"""A Transformer that adds a language's embedding to every token, in both stacks."""

import torch
from torch import Tensor, nn

from fairseq_ext.errors import UserError
from fairseq_ext.modules.attention import blocked
from fairseq_ext.modules.embedding import InputEmbedding, token_table
from fairseq_ext.modules.layers import DecoderLayer, EncoderLayer
from fairseq_ext.modules.network import History, Memory, Network
from fairseq_ext.modules.packing import Packing
from fairseq_ext.modules.shape import CHOICES, Symbols, TransformerShape


class LangTransformer(Network):
    tags: Tensor

    def __init__(self, shape: TransformerShape, symbols: Symbols) -> None:
        super().__init__(symbols)
        _check(shape)
        dim, languages = shape.embed_dim, len(symbols.tags)
        self.tagged = shape.language_identity == "tag"
        self.register_buffer("tags", torch.tensor(symbols.tags), persistent=False)

        source = token_table(symbols.source, dim)
        share = symbols.shared and shape.tied_embeddings == "all"
        target = source if share else token_table(symbols.target, dim)
        self._target_size = symbols.target
        self.source_embedding = InputEmbedding(shape, source, languages)
        self.target_embedding = InputEmbedding(shape, target, languages)
        self.output = (
            token_table(symbols.target, dim) if shape.tied_embeddings == "none" else target
        )

        self.encoder = nn.ModuleList(EncoderLayer(shape) for _ in range(shape.encoder_layers))
        self.decoder = nn.ModuleList(DecoderLayer(shape) for _ in range(shape.decoder_layers))
        final_norm = nn.LayerNorm if shape.norm_position == "pre" else nn.Identity
        self.encoder_norm, self.decoder_norm = final_norm(dim), final_norm(dim)
        for module in self.modules():
            if isinstance(module, nn.Linear):
                nn.init.xavier_uniform_(module.weight)
                nn.init.zeros_(module.bias)

    @property
    def output_weight(self) -> Tensor:
        return self.output.weight[: self._target_size]

    @property
    def _decoder_layers(self) -> list[DecoderLayer]:
        return [layer for layer in self.decoder if isinstance(layer, DecoderLayer)]

    def encode(self, source: Tensor, source_languages: Tensor, target_languages: Tensor) -> Memory:
        if self.tagged:
            source = torch.cat([self.tags[target_languages, None], source], 1)
        packing = Packing(source != self.pad)
        mask = blocked(packing.real[:, None, None, :])
        x = _embed(self.source_embedding, source, source_languages, packing)
        for layer in self.encoder:
            x = layer(x, packing, mask)
        x = self.encoder_norm(x)
        # Each decoder layer's keys, then its values.
        tensors = [t for layer in self._decoder_layers for t in layer.cross.project(x, packing)]
        return Memory(tensors, mask, target_languages)

    def features(self, previous: Tensor, packing: Packing, memory: Memory) -> Tensor:
        # Padding is on the right, so this hides it from every real token too.
        causal = blocked(packing.real.new_ones(packing.length, packing.length).tril())
        x = _embed(self.target_embedding, previous, memory.languages, packing)
        for number, layer in enumerate(self.decoder):
            x = layer(x, packing, causal, memory.tensors[2 * number : 2 * number + 2], memory.mask)
        return self.decoder_norm.forward(x)

    def step(self, tokens: Tensor, memory: Memory, history: History) -> Tensor:
        history.layers = history.layers or [[] for _ in self.decoder]
        position = tokens.new_full((1,), history.length)
        history.length += 1
        languages = memory.languages.repeat_interleave(len(tokens) // len(memory.languages))
        x = self.target_embedding(tokens, position, languages, history.length)
        for number, layer in enumerate(self._decoder_layers):
            keys, values = memory.tensors[2 * number : 2 * number + 2]
            x = layer.step(x, history.layers[number], (keys, values), memory.mask)
        return self.decoder_norm.forward(x)


def _embed(embedding: InputEmbedding, ids: Tensor, languages: Tensor, packing: Packing) -> Tensor:
    return embedding.forward(
        packing.pack(ids), packing.positions, languages[packing.rows], packing.length
    )


def _check(shape: TransformerShape) -> None:
    problems = [
        f"--{name.replace('_', '-')} is {getattr(shape, name)!r}; use {' or '.join(allowed)}"
        for name, allowed in CHOICES.items()
        if getattr(shape, name) not in allowed
    ]
    if shape.embed_dim % shape.heads or shape.embed_dim % 2:
        problems.append(f"--embed-dim {shape.embed_dim} must be an even multiple of --heads")
    if problems:
        raise UserError("; ".join(problems) + ".")
