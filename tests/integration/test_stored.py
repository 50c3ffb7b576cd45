"""Data, a checkpoint and a model of each released format, made from generated text by its commit.

Version 1: 851f2aa. Never make one again with later code.
"""

import shutil

import pytest

from fairseq_ext import Translator
from fairseq_ext.corpus.manifest import FORMAT
from fairseq_ext.decoding.model_folder import export, pack
from tests.commands import ROOT, fairseq, lines_of


@pytest.fixture(params=range(1, FORMAT + 1))
def stored(request, tmp_path):
    shutil.unpack_archive(ROOT / f"tests/stored/version{request.param}.tar.xz", tmp_path)
    return tmp_path


def test_a_stored_model_translates_as_it_is_packed_again_and_exported(stored):
    pack(stored / "data", [stored / "run/checkpoint_last.pt"], stored / "packed")
    export(stored / "model", stored / "exported", "int8")
    sources, references = (lines_of(stored / f"data/raw/test.kk-en.{c}") for c in ("kk", "en"))
    for name in ("model", "packed", "exported"):
        assert Translator.load(stored / name).translate(sources) == references


def test_a_stored_run_goes_on_with_its_stored_data(stored):
    flags = """--arch lang_transformer_tiny --embed-dim 24 --ffn-dim 32 --heads 2 --encoder-layers 1
        --decoder-layers 1 --optimizer muon --lr 1e-4 --criterion fused_cross_entropy
        --max-update 502 --max-tokens 400 --lr-scheduler warmup_stable_decay""".split()
    log = fairseq("train", stored / "data", *flags, "--save-dir", stored / "run")
    assert "@ 500 updates" in log and "chrf_mean 100" in log
