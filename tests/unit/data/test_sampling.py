from collections import Counter

import numpy as np
import pytest

from fairseq_ext.data.sampling import Epochs, Finish, shares
from fairseq_ext.errors import UserError
from fairseq_ext.tasks.config import MultilingualConcatConfig, check_training_flags, sampling_of

POOLS = [np.arange(20), np.arange(20, 100)]


def epochs(pair_shares, finish=None):
    def batcher(indices):
        return np.split(indices, range(10, len(indices), 10))

    return Epochs(POOLS, np.array(pair_shares), np.arange(100) % 7, batcher, 1, finish)


@pytest.mark.parametrize(
    ("flags", "first"),
    [
        ({}, 0.2),
        ({"pair_sampling": "uniform"}, 0.5),
        ({"pair_temperature": 2}, 1 / 3),
        ({"pair_weights": "3,1"}, 0.75),
    ],
)
def test_each_method_gives_its_shares(flags, first):
    method = sampling_of(MultilingualConcatConfig(**flags), 2)
    assert shares([20, 80], *method) == pytest.approx([first, 1 - first])


def test_concatenation_sees_every_pair_once():
    assert sorted(np.concatenate(epochs([0.2, 0.8]).batches(3))) == list(range(100))


def test_no_sentence_recurs_before_all_of_its_pair_are_seen():
    plan = epochs([0.6, 0.4])
    seen = Counter(np.concatenate(plan.batches(1) + plan.batches(2)))
    assert [seen[index] for index in range(100)] == [6] * 20 + [1] * 80


def test_the_finish_starts_at_its_update():
    plan = epochs([0.2, 0.8], Finish(update=7, batches_an_update=2))
    batches = [batch for epoch in (1, 2, 3) for batch in plan.batches(epoch)]
    assert [batch.max() < 20 for batch in batches] == [False] * 14 + [True] * 16


@pytest.mark.parametrize("weights", ["1", "1,-1", "a,b", "0,0", "1,nan"])
def test_bad_weights_are_refused(weights):
    with pytest.raises(UserError, match="--pair-weights"):
        sampling_of(MultilingualConcatConfig(pair_weights=weights), 2)


def test_keeping_the_worst_checkpoint_is_refused():
    flags = {"best_checkpoint_metric": "chrf", "maximize_best_checkpoint_metric": False}
    with pytest.raises(UserError, match="--maximize"):
        check_training_flags(MultilingualConcatConfig(**flags), ["kk-en"])
