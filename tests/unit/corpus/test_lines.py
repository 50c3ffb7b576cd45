import gzip

import pytest

from fairseq_ext.corpus.lines import LONGEST_LINE, read_aligned, read_lines
from fairseq_ext.corpus.outputs import new_file
from fairseq_ext.errors import UserError


def test_a_line_ends_at_lf_alone(write):
    path = write("a", "\ufeffone\rtwo\u2028three\r\n\nlast")
    assert list(read_lines(path)) == ["one\rtwo\u2028three", "", "last"]


def test_other_encodings_are_named_not_guessed(write):
    path = write("a", b"plain\n" * 3000 + "бала\n".encode("cp1251"))
    with pytest.raises(UserError, match=r"a, line 3001: .*--encoding"):
        list(read_lines(path))
    assert list(read_lines(path, "cp1251"))[-1] == "бала"


def test_a_truncated_archive_is_refused(write):
    with pytest.raises(UserError, match="cannot be read"):
        list(read_lines(write("a.gz", gzip.compress(b"line\n" * 1000)[:-12])))


def test_an_endless_line_is_refused(write):
    with pytest.raises(UserError, match="line 2: longer than"):
        list(read_lines(write("a", "short\n" + "x" * (LONGEST_LINE + 1))))


def test_unequal_files_are_refused_with_both_counts(write):
    with pytest.raises(UserError, match=r"has 3 lines but .* has 2"):
        list(read_aligned(write("a", "1\n2\n3\n"), write("b", "1\n2\n")))


def test_a_failed_output_leaves_nothing(tmp_path):
    with pytest.raises(KeyError), new_file(tmp_path / "out") as draft:
        draft.write_text("half")
        raise KeyError
    assert not list(tmp_path.iterdir())
