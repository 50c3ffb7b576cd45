import shutil

import pytest
import torch
from fairseq.file_io import PathManager

from fairseq_ext import register
from fairseq_ext.compat import has_bf16

CPU = torch.device("cpu")


@pytest.mark.parametrize("present", [True, False])
def test_bf16_follows_the_processors_instructions(monkeypatch, present):
    capabilities = {"avx512_f": True, "avx512_bf16": present}
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: capabilities)
    assert has_bf16(CPU) == present


def test_an_interrupted_copy_leaves_the_last_checkpoint_whole(write, monkeypatch):
    def cut_short(source, target):
        target.write(b"ne")
        raise KeyboardInterrupt

    register()
    new, last = write("new.pt", "new"), write("last.pt", "old")
    with monkeypatch.context() as patches, pytest.raises(KeyboardInterrupt):
        patches.setattr(shutil, "copyfileobj", cut_short)
        PathManager.copy(str(new), str(last), overwrite=True)
    assert last.read_text() == "old"
    assert PathManager.copy(str(new), str(last), overwrite=True) and last.read_text() == "new"
