from types import SimpleNamespace

import pytest
import torch
from fairseq.data import Dictionary
from fairseq.sequence_generator import SequenceGenerator

from fairseq_ext.decoding.search import beam_search
from fairseq_ext.models.adapter import NetworkModel
from fairseq_ext.text.vocabulary import EOS, PAD
from tests.networks import TARGET_SIZE, network, sentences

LIMIT = 9


def search(networks, source, beam, forbid=(PAD,), **options):
    allowed = torch.ones(3, TARGET_SIZE).index_fill_(1, torch.tensor(forbid), 0)
    zeros = torch.zeros(len(source), dtype=torch.long)
    return beam_search(
        networks, source, (zeros, zeros + 1), allowed, zeros + LIMIT, beam, **options
    )


def eager_to_end(seed):
    model = network(seed, tied_embeddings="none")
    model.decoder_norm.bias.data = 4 * model.output_weight[EOS].detach()
    return model


def assert_same(found, expected):
    assert [[h.tokens for h in each] for each in found] == [[t for t, _ in e] for e in expected]
    scores = [score for each in expected for _, score in each]
    assert [h.score for each in found for h in each] == pytest.approx(scores, abs=1e-4)


@pytest.mark.parametrize("beam", [1, 4])
@pytest.mark.parametrize("members", [1, 2])
def test_finds_what_fairseq_finds_or_a_better_hypothesis(beam, members):
    networks = [eager_to_end(seed) for seed in range(members)]
    source = sentences(3, 8, 1, 5, 5, 2)
    dictionary = Dictionary()
    dictionary.pad_to_multiple_(TARGET_SIZE)
    stock = SequenceGenerator(list(map(NetworkModel, networks)), dictionary, beam, max_len_b=LIMIT)
    zeros = torch.zeros(len(source), dtype=torch.long)
    inputs = {"src_tokens": source, "src_langs": zeros, "tgt_langs": zeros + 1}
    expected = [
        [(h["tokens"].tolist(), float(h["score"])) for h in each]
        for each in stock.generate([], {"net_input": inputs})
    ]
    found = search(networks, source, beam)
    same = [n for n, each in enumerate(expected) if found[n][0].score < each[0][1] + 1e-4]
    assert len(same) > len(source) / 2
    assert_same([found[n] for n in same], [expected[n] for n in same])


def test_a_sure_sentence_outlasts_a_beam_of_early_endings():
    sentence, model = [5, 6, 7, 8, 9, 10, EOS], network()
    logits = torch.zeros(TARGET_SIZE, TARGET_SIZE)  # after each symbol
    logits[:, EOS] = 3
    logits[[EOS, *sentence[:-1]], sentence] = 10
    scripted = SimpleNamespace(
        output_weight=torch.eye(TARGET_SIZE),
        encode=model.encode,
        step=lambda tokens, memory, history: logits[tokens],
    )
    (found,) = search([scripted], sentences(3), 3)
    assert found[0].tokens == sentence and len(found) == 3


def test_a_batch_equals_its_sentences_and_an_ensemble_of_copies():
    model, source = eager_to_end(0), sentences(3, 8, 1, 5)
    alone = [search([model], row[row != PAD][None], 3)[0] for row in source]
    expected = [[(h.tokens, h.score) for h in each] for each in alone]
    assert_same(search([model], source, 3), expected)
    assert_same(search([model, model], source, 3), expected)


def test_a_beam_wider_than_the_allowed_symbols_writes_only_those():
    forbid = [symbol for symbol in range(TARGET_SIZE) if symbol not in (EOS, 7)]
    (found,) = search([network()], sentences(3), 30, forbid)
    assert {token for hypothesis in found for token in hypothesis.tokens} == {EOS, 7}


@pytest.mark.parametrize("penalty", [0, 1])
def test_ending_early_keeps_the_best_hypothesis(penalty):
    model, source = eager_to_end(0), sentences(*range(1, 30))
    model.output.weight.data *= 2
    whole, early = (search([model], source, 4, length_penalty=penalty, best_only=b) for b in (0, 1))
    assert [each[0].tokens for each in early] == [each[0].tokens for each in whole]
    assert penalty or sum(map(len, early)) < sum(map(len, whole))
