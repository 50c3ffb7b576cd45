from unittest import mock

import pytest
from fairseq.optim import FairseqOptimizer

from fairseq_ext.training.schedule import WarmupStableDecay, WarmupStableDecayConfig


def test_the_rate_rises_holds_and_falls_to_zero():
    cfg = WarmupStableDecayConfig(warmup_updates=10, decay_share=0.5, lr=[2.0], max_update=100)
    schedule = WarmupStableDecay(cfg, mock.Mock(FairseqOptimizer))
    rates = list(map(schedule.step_update, [0, 4, 9, 50, 75, 100]))
    assert rates == pytest.approx([0.2, 1, 2, 2, 1, 0])
