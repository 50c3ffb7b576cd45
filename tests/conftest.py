import pytest
from hypothesis import settings

from fairseq_ext.corpus.generated import write_corpus
from fairseq_ext.corpus.preparing.options import Options
from fairseq_ext.corpus.preparing.prepare import prepare
from fairseq_ext.text.languages import parse_pairs
from tests.commands import fairseq, run

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated") / "corpus"
    write_corpus(folder)
    return folder


@pytest.fixture(scope="session")
def data(corpus):
    folder = corpus.with_name("data")
    prepare([corpus], parse_pairs("kk-en,tr-en,en-kk"), folder, Options(script="roman"))
    return folder


@pytest.fixture(scope="session")
def checkpoint(data):
    """A model that has learnt the generated corpus, beside its log."""
    folder = data.with_name("run")
    flags = """--arch lang_transformer_tiny --embed-dim 64 --ffn-dim 128 --dropout 0
        --optimizer muon --lr 1e-2 --lr-scheduler warmup_stable_decay --max-update 300
        --criterion fused_cross_entropy --max-tokens 600 --clip-norm 1 --log-format json
        --validate-interval 99 --save-interval 99 --no-epoch-checkpoints
        --best-checkpoint-metric chrf_mean --maximize-best-checkpoint-metric"""
    log = fairseq("train", data, "--save-dir", folder, *flags.split())
    (folder / "train.log").write_text(log)
    return folder / "checkpoint_best.pt"


@pytest.fixture(scope="session")
def model(data, checkpoint):
    packed = data.with_name("packed")
    run("fairseq-ext", "pack", data, checkpoint, "--out", packed)
    return packed.rename(data.with_name("moved model"))


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
