import torch
from hypothesis import given
from hypothesis import strategies as st

from fairseq_ext.corpus.manifest import open_folder
from fairseq_ext.data.augmenting import Augmenter, Splitter, join_pairs
from fairseq_ext.text.vocabulary import EOS, PAD, UNK


def padded(rows):
    tensors = list(map(torch.tensor, rows))
    return torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=PAD)


def test_split_units_spell_the_same_text_and_differ_each_time(data):
    vocabulary = open_folder(data)[1].vocabularies["source"]
    lines = ["the child took ⑴ apples ￭.", "bala <null> <0x41> 語", "kitap"]
    ids = padded([vocabulary.encode(line, "kk") for line in lines])
    torch.manual_seed(1)
    draws = [Splitter(vocabulary, 0.5)(ids).tolist() for _ in range(2)]
    assert ids.tolist() != draws[0] != draws[1]
    assert all(list(map(vocabulary.decode, rows)) == lines for rows in draws)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 2)), min_size=1, max_size=9))
def test_joining_keeps_every_token_with_its_translation_and_language(rows):
    source = padded([[10 + n] * (length + 1) + [EOS] for n, (length, _) in enumerate(rows)])
    target = padded([[10 + n, EOS] for n in range(len(rows))])
    languages = torch.tensor([[language, 3] for _, language in rows])
    sources, targets, languages = (each.tolist() for each in join_pairs(source, target, languages))
    parts = [[n - 10 for n in ids[: ids.index(EOS)]] for ids in targets]
    assert sorted(n for own in parts for n in own) == list(range(len(rows)))
    assert sum(len(own) == 1 for own in parts) <= 3
    for ids, own, (language, _) in zip(sources, parts, languages, strict=True):
        assert ids[: ids.index(EOS)] == [10 + n for n in own for _ in range(rows[n][0] + 1)]
        assert {rows[n][1] for n in own} == {language}


def test_word_dropout_hides_what_the_decoder_reads_and_not_what_it_must_write(data):
    ids, languages = padded([[300, 301, EOS], [302, EOS]]), torch.zeros(2).long()
    inputs = {"src_tokens": ids, "src_langs": languages, "tgt_langs": languages}
    batch = Augmenter(open_folder(data)[1], (0, 0), 0, 1)({"net_input": inputs, "target": ids})
    assert batch["net_input"]["prev_output_tokens"].tolist() == [[EOS, UNK, UNK], [EOS, UNK, PAD]]
    assert batch["target"].equal(ids) and batch["net_input"]["src_tokens"].equal(ids)
