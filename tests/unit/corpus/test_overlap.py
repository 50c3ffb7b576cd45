from fairseq_ext.corpus.overlap import overlaps
from fairseq_ext.corpus.preparing.options import Options
from fairseq_ext.corpus.preparing.prepare import prepare
from fairseq_ext.text.languages import parse_pairs


def test_jaccard_and_each_directions_share(write, tmp_path):
    for code, text in (("az", "ab cd"), ("tr", "ab ce fg")):
        write(f"corpus/train.{code}-en.{code}", text)
        write(f"corpus/train.{code}-en.en", "some words")
    prepare(
        [tmp_path / "corpus"], parse_pairs("az-en,tr-en"), tmp_path / "data", Options(units="words")
    )
    found = [(r["units"], r["jaccard"], r["share"]) for r in overlaps(tmp_path / "data", [2], 99)]
    # Of 6 and 9 n-grams, a, b, c and ab are shared.
    assert found == [
        ("words", 0.25, 0.5),
        ("words", 0.25, 0.3333),
        ("2-grams", 0.3636, 0.6667),
        ("2-grams", 0.3636, 0.4444),
    ]
