import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_ext.text import marks
from fairseq_ext.text.sentences import split_line
from fairseq_ext.text.spans import find_spans, mask, mask_pair
from fairseq_ext.text.unmasking import unmask

SPANS = [
    *("https://example.org/a_(b)?c=1&d", "aida@example.kz", "www.example.org", "3.14", "12:30"),
    *("%1", "%s", "%2$d", "%(n)s", "{name}", "{{ n }}", "${HOME}", "$(ARG1)", "%PRODUCTNAME"),
    *("<b>", "</b>", '<a href="x y">', "<br/>", "&amp;", "</s>", "<2tr>", "👍🏽"),
]


@pytest.mark.parametrize("span", SPANS)
def test_a_span_is_found_whole(span):
    assert [found.text for found in find_spans(f"Мына {span}, ана.")] == [span]


def test_twins_share_a_slot_whatever_their_order():
    assert mask_pair("%1 ішінде %2, 1,5", "%2 in %1, 1.5 or 7", 8, False) == (
        "⑴ ішінде ⑵, ⑶",
        "⑵ in ⑴, ⑶ or 7",
    )


@given(
    spans=st.lists(st.sampled_from(SPANS), max_size=12),
    written=st.lists(st.sampled_from(["word", ".", *marks.SLOTS]), max_size=12),
    slots=st.integers(0, 8),
)
def test_each_span_comes_out_once_whatever_the_model_writes(spans, written, slots):
    source = " сөз ".join(spans)
    result = unmask(" ".join(written), source, mask(source, slots)[1], slots, "Latn")
    assert all(result.count(span) == source.count(span) for span in spans)
    assert not set(result) & set(marks.SLOTS)


def test_nothing_is_glued_to_an_address():
    source = "{name} aida@example.kz хат"
    found = unmask("⑴⑵letter", source, mask(source, 8)[1], 8, "Latn")
    assert found == "{name} aida@example.kz letter"


def test_dropped_tags_return_in_order():
    source = "<b>Қалың</b> мәтін"
    assert unmask("Bold text", source, mask(source, 8)[1], 8, "Latn") == "<b>Bold</b> text"


def test_sentences_do_not_end_at_abbreviations():
    line = "1991 ж. Алматыда болды. Кейін кетті."
    assert split_line(line, "kk", lambda _: True) == ["1991 ж. Алматыда болды.", "Кейін кетті."]


@given(st.lists(st.sampled_from(["Сөз", "сөз,", "Ана.", "x" * 50, SPANS[0]]), min_size=1))
def test_splitting_loses_nothing_and_cuts_no_span(words):
    parts = split_line(" ".join(words), "kk", lambda text: len(text) < 40)
    assert "".join(parts).replace(" ", "") == "".join(words)
    assert sum(part.count(SPANS[0]) for part in parts) == words.count(SPANS[0])
    assert max(map(len, parts)) < 40
