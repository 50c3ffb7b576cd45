import sys

from tests.commands import run


def python(code):
    return run(sys.executable, "-c", code).strip()


def test_a_program_that_does_not_use_fairseq_loads_none_of_this():
    loaded = "{'fairseq', 'fairseq_ext', 'torch', 'unittest'} & set(sys.modules)"
    assert python(f"import sys; print({loaded})") == "set()"


def test_stock_fairseq_reads_optional_flags_and_leaves_no_patch_behind():
    found = python(
        "import dataclasses, torch; from fairseq import options\n"
        "args = options.get_training_parser().parse_known_args(['--max-tokens', '7'])[0]\n"
        "print(args.max_tokens + 1, hasattr(dataclasses, '_MISSING_TYPE'),"
        " hasattr(torch.jit, 'script'))"
    )
    assert found == "8 False False"
