import pytest
import sacrebleu

from fairseq_ext.errors import UserError
from fairseq_ext.evaluation.scores import Scorer

REFERENCES = ["The old man sold a black horse.", "She found two letters on the table."]


def test_equals_sacrebleu_with_its_signatures():
    hypotheses = ["The old man sold the horse.", "She found two letters on a table."]
    result = Scorer("en").score(hypotheses, REFERENCES)
    assert result["bleu"] == round(sacrebleu.corpus_bleu(hypotheses, [REFERENCES]).score, 2)
    assert result["chrf"] == round(sacrebleu.corpus_chrf(hypotheses, [REFERENCES]).score, 2)
    assert "tok:13a" in result["bleu_signature"] and "nc:6" in result["chrf_signature"]


def test_too_few_translations_are_refused():
    with pytest.raises(UserError, match="1 translations for 2"):
        Scorer().score(REFERENCES[:1], REFERENCES)


@pytest.mark.parametrize(
    ("scorer", "hypothesis", "reference"),
    [
        (Scorer(), "we don&apos;t sell old horses", "we don't sell old horses"),
        (Scorer(), "bu c\u0327ok iyi bir at", "bu çok iyi bir at"),
        (Scorer("tr", lowercase=True), "İki Irmak var mı", "iki ırmak var mı"),
    ],
)
def test_two_spellings_of_one_text_score_in_full(scorer, hypothesis, reference):
    assert scorer.score([hypothesis], [reference])["bleu"] == 100
