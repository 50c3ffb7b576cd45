from unittest import mock

import pytest
from fairseq.optim import FairseqOptimizer

from fairseq_ext.training.plateau import PlateauDecay, PlateauDecayConfig


def schedule():
    cfg = PlateauDecayConfig(
        lr=[1.0], best_checkpoint_metric="bleu", maximize_best_checkpoint_metric=True
    )
    return PlateauDecay(cfg, mock.Mock(FairseqOptimizer))


def rates(scores, losses=None):
    """After each validation, with a resume between every two."""
    state, found = schedule().state_dict(), []
    for update, score in enumerate(scores):
        resumed = schedule()
        resumed.load_state_dict(state)
        resumed.stop_if_converged()
        resumed.judge(
            {"num_updates": update, "bleu": score, "loss": losses[update] if losses else 9}
        )
        state = resumed.state_dict()
        found.append(resumed.optimizer.set_lr.call_args.args[0])
    return found


def test_the_rate_falls_at_each_validation_without_a_gain():
    assert rates([5, 6, 6, 7, 4, 6.5]) == pytest.approx([1, 1, 0.8, 0.8, 0.64, 0.512])


def test_five_in_a_row_end_the_run():
    assert len(rates([5, 4, 4, 4, 4, 6, 4, 4, 4, 4, 4])) == 11
    with pytest.raises(SystemExit, match="0"):
        rates([5, 4, 4, 4, 4, 4, 9])


def test_the_loss_decides_only_while_bleu_is_near_zero():
    assert rates([0.2, 0, 0, 5, 4], [9, 8, 8.5, 7, 6]) == pytest.approx([1, 1, 0.8, 0.8, 0.64])
