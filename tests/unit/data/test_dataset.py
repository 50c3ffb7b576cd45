import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fairseq_ext.corpus.binary import Sentences
from fairseq_ext.data.dataset import PairsDataset, Part
from fairseq_ext.text.languages import Pair
from fairseq_ext.text.vocabulary import EOS, PAD


@given(st.lists(st.integers(1, 60), min_size=1, max_size=40), st.sampled_from([1, 8]))
def test_every_sentence_is_in_one_batch(lengths, multiple):
    part = Part(Pair("kk", "en"), Sentences.of([[5] * length for length in lengths]))
    dataset = PairsDataset([part], ["kk", "en"])
    batches = dataset.batch_by_size(dataset.ordered_indices(), 50, None, multiple)
    assert sorted(np.concatenate(batches)) == list(range(len(lengths)))


def test_each_row_of_a_mixed_batch_has_its_own_languages():
    parts = [
        Part(Pair("kk", "en"), Sentences.of([[5, EOS]]), Sentences.of([[6, 7, EOS]])),
        Part(Pair("en", "tr"), Sentences.of([[EOS]]), Sentences.of([[8, EOS]])),
    ]
    inputs = PairsDataset(parts, ["kk", "en", "tr"]).collater([1, 0])["net_input"]
    assert {name: tensor.tolist() for name, tensor in inputs.items()} == {
        "src_tokens": [[EOS, PAD], [5, EOS]],
        "src_lengths": [1, 2],
        "src_langs": [1, 0],
        "tgt_langs": [2, 1],
        "prev_output_tokens": [[EOS, 8, PAD], [EOS, 6, 7]],
    }
