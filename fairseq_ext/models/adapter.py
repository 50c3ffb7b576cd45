"""A `Network` behind the interfaces that fairseq's criteria and searches call."""

from dataclasses import dataclass
from typing import Any

from fairseq.models import BaseFairseqModel, FairseqEncoder, FairseqIncrementalDecoder
from torch import Tensor, nn

from fairseq_ext.errors import UserError
from fairseq_ext.modules.loss import output_loss
from fairseq_ext.modules.network import History, Memory, Network
from fairseq_ext.modules.packing import Packing
from fairseq_ext.text.vocabulary import PAD

HIDDEN = "hidden"  # the `param_group` of matrices between the embeddings and the output


class NetworkModel(BaseFairseqModel):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network
        self.encoder = _Encoder(_Unregistered(network))
        self.decoder = _Decoder(_Unregistered(network))
        for module in network.modules():
            if isinstance(module, nn.Linear):
                setattr(module.weight, "param_group", HIDDEN)  # noqa: B010

    def forward(
        self,
        src_tokens: Tensor,
        src_lengths: Tensor,
        src_langs: Tensor,
        tgt_langs: Tensor,
        prev_output_tokens: Tensor,
        loss_of: tuple[Tensor, float] | None = None,
    ) -> tuple[Tensor, Any]:
        """Logits; or, given targets and a label smoothing, the loss and the NLL.

        The loss is computed in here so that distributed training sees every weight used.
        """
        memory = self.network.encode(src_tokens, src_langs, tgt_langs)
        if loss_of is None:
            return self.decoder.forward(prev_output_tokens, memory)
        targets, smoothing = loss_of
        packing = Packing(prev_output_tokens != PAD)
        features = self.network.features(prev_output_tokens, packing, memory)
        return output_loss(features, self.network.output_weight, targets[packing.real], smoothing)

    def set_num_updates(self, num_updates: int) -> None:
        """Nothing here depends on it, and fairseq would visit every module at every update."""

    def load_state_dict(self, state_dict: Any, strict: bool = True, **_: Any) -> Any:
        name = getattr(state_dict, "path", "the checkpoint")
        self.network.refuse_other_vocabulary(state_dict.get("network.fingerprint"), name)
        saved = getattr(state_dict, "config", None) or {}
        if changes := self.network.shape.changes_from(saved):
            raise UserError(
                f"{name} was trained with {', '.join(changes)}. Give the flags that it was trained "
                "with, or train with a new --save-dir."
            )
        try:
            return nn.Module.load_state_dict(self, state_dict, strict)
        except RuntimeError:
            raise UserError(
                f"{name} holds a model of other sizes. Give the --arch and flags that it was "
                "trained with, or train with a new --save-dir."
            ) from None


@dataclass
class _Unregistered:
    """Keeps torch from listing the network's weights again under each view of it."""

    network: Network


class _Encoder(FairseqEncoder):
    def __init__(self, owner: _Unregistered) -> None:
        super().__init__(dictionary=None)
        self._owner = owner

    def forward(self, src_tokens: Tensor, src_langs: Tensor, tgt_langs: Tensor, **_: Any) -> Memory:
        return self._owner.network.encode(src_tokens, src_langs, tgt_langs)

    def reorder_encoder_out(self, encoder_out: Memory, new_order: Tensor) -> Memory:
        return encoder_out.select(new_order)


class _Decoder(FairseqIncrementalDecoder):
    def __init__(self, owner: _Unregistered) -> None:
        super().__init__(dictionary=None)
        self._owner = owner

    def forward(
        self,
        prev_output_tokens: Tensor,
        encoder_out: Memory,
        incremental_state: dict[str, History] | None = None,
    ) -> tuple[Tensor, None]:
        network = self._owner.network
        if incremental_state is None:
            packing = Packing(prev_output_tokens != PAD)
            features = packing.pad(network.features(prev_output_tokens, packing, encoder_out))
        else:
            history = incremental_state.setdefault("history", History())
            features = network.step(prev_output_tokens[:, -1], encoder_out, history)[:, None]
        return features @ network.output_weight.T, None

    def reorder_incremental_state(self, state: dict[str, History], new_order: Tensor) -> None:
        state["history"].reorder(new_order)
