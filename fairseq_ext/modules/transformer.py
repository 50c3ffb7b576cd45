"""A Transformer that adds a language's embedding to every token, in both stacks."""

from torch import Tensor, nn

from fairseq_ext.modules.attention import blocked
from fairseq_ext.modules.embedding import Lookup, TransformerInput, source_tokens
from fairseq_ext.modules.layers import DecoderLayer, EncoderLayer
from fairseq_ext.modules.network import History, Memory, Network
from fairseq_ext.modules.packing import Packing
from fairseq_ext.modules.shape import Symbols, TransformerShape


class LangTransformer(Network):
    def __init__(self, shape: TransformerShape, symbols: Symbols) -> None:
        super().__init__(shape, symbols)
        dim, languages = shape.embed_dim, len(symbols.tags)
        # SDE's values are near 1, where a row's length is.
        source = source_tokens(shape, symbols, sde_scale=dim**-0.5)
        can_share = symbols.shared and shape.tied_embeddings == "all"
        target = source if can_share and isinstance(source, Lookup) else Lookup(symbols.target, dim)
        self._target_size = symbols.target
        self.source_embedding = TransformerInput(shape, source, languages)
        self.target_embedding = TransformerInput(shape, target, languages)
        self.output = Lookup(symbols.target, dim) if shape.tied_embeddings == "none" else target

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

    def _encode(self, source: Tensor, source_languages: Tensor, target_languages: Tensor) -> Memory:
        source, packing = self.read(source, target_languages)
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


def _embed(embedding: TransformerInput, ids: Tensor, languages: Tensor, packing: Packing) -> Tensor:
    return embedding.forward(
        packing.pack(ids), packing.positions, languages[packing.rows], packing.length
    )
