import shutil

import pytest

from fairseq_ext import Translator
from fairseq_ext.corpus.preparing.options import Options
from fairseq_ext.corpus.preparing.prepare import prepare
from fairseq_ext.decoding.model_folder import pack
from fairseq_ext.evaluation.training_log import CONVERGED
from fairseq_ext.text.languages import parse_pairs
from fairseq_ext.training.choosing import choose
from tests.commands import fairseq, lines_of, refusal
from tests.system.test_stock_commands import column

# Each noun is misspelt, so no vocabulary has it.
UNSEEN = ["Бала кітапъ алды.", "Бала балықъ алды.", "Бала қаламъ алды."]
EXPECTED = ["The child took the book.", "The child took the fish.", "The child took the pen."]
TRAINING = """--source-embedding sde --sde-ngrams 2000 --sde-latent 20 --embed-dim 48 --dropout 0.1
    --optimizer muon --lr 1e-2 --lr-scheduler warmup_stable_decay --max-update 600 --clip-norm 1
    --criterion fused_cross_entropy --max-tokens 500 --disable-validation --save-interval 99"""


@pytest.fixture(scope="module")
def words(corpus, tmp_path_factory):
    folder = shutil.copytree(corpus, tmp_path_factory.mktemp("sde") / "corpus")
    for code, lines in (("kk", UNSEEN), ("en", EXPECTED)):
        (folder / f"test.kk-en.{code}").write_text("\n".join(lines), encoding="utf-8")
    prepare([folder], parse_pairs("kk-en"), folder.with_name("data"), Options(units="words"))
    return folder.with_name("data")


@pytest.fixture(scope="module")
def members(words):
    for arch in ("lang_transformer_tiny --ffn-dim 96", "attentional_lstm --hidden-dim 48"):
        run = words.with_name(arch.split("_")[0])
        fairseq("train", words, "--arch", *f"{arch} {TRAINING}".split(), "--save-dir", run)
    return sorted(words.parent.glob("*/checkpoint_last.pt"))


def test_unseen_words_are_read_by_their_spelling_in_every_interface(words, members, tmp_path):
    for number, chosen in enumerate([members[:1], members[1:], members]):
        pack(words, chosen, tmp_path / str(number))
        assert Translator.load(tmp_path / str(number)).translate(UNSEEN) == EXPECTED
    paths = ["--path", ":".join(map(str, members))]
    generated = fairseq("generate", words, *paths)
    typed = fairseq("interactive", tmp_path / "2", *paths, stdin="\n".join(UNSEEN) + "\n")
    for output in (generated, typed):
        assert [text for _, text in column(output, "D")] == EXPECTED
        assert "кітапъ" in column(output, "S")[0][0]


def test_sde_on_subwords_says_what_to_do(data, tmp_path):
    flags = ["--arch", "attentional_lstm", *TRAINING.split(), "--save-dir", tmp_path]
    assert "--units words" in fairseq("train", data, *flags, runner=refusal)


def test_the_papers_schedule_stops_at_the_same_update_after_a_resume(words, tmp_path):
    flags = f"""--arch attentional_lstm --hidden-dim 8 --optimizer fused_adam --lr 0 --valid-beam 0
        --lr-scheduler plateau_decay --save-interval-updates 2 --max-tokens 99
        --save-dir {tmp_path}"""
    assert CONVERGED not in fairseq("train", words, *flags.split(), "--max-update", "6")
    assert CONVERGED in fairseq("train", words, *flags.split(), "--max-update", "99")
    assert max(int(path.stem.split("_")[2]) for path in tmp_path.glob("checkpoint_1_*")) == 12


def test_sde_and_bpe_members_share_an_ensemble(corpus, data, checkpoint, tmp_path):
    options = Options(units="words", script="roman", target_vocab=str(data))
    prepare([corpus], parse_pairs("kk-en"), tmp_path / "words", options)
    flags = f"--arch lang_transformer_tiny --ffn-dim 96 {TRAINING} --max-update 150".split()
    fairseq("train", tmp_path / "words", *flags, "--save-dir", tmp_path)
    members = [checkpoint, tmp_path / "checkpoint_last.pt"]
    pack(data, members, tmp_path / "one")
    pack(tmp_path / "words", members[::-1], tmp_path / "other")
    sources = lines_of(corpus / "test.kk-en.kk")
    one, other = (Translator.load(tmp_path / name).nbest(sources, 1) for name in ("one", "other"))
    assert [found[0].text for found in one] == [found[0].text for found in other]
    assert [f[0].score for f in one] == pytest.approx([f[0].score for f in other], abs=1e-4)
    output = fairseq("generate", data, "--path", ":".join(map(str, members)))
    assert [text for _, text in column(output, "D")] == [found[0].text for found in one]
    pack(data, members[:1], tmp_path / "bpe")
    pack(tmp_path / "words", members[1:], tmp_path / "sde")
    trials = choose([tmp_path / "bpe", tmp_path / "sde"], tmp_path / "words", tmp_path / "chosen")
    assert {"bpe", "sde"} in [set(trial.models) for trial in trials]
