import shutil

import pytest
import torch
from fairseq.file_io import PathManager

from fairseq_ext import register
from fairseq_ext.compat import has_bf16

CPU = torch.device("cpu")


@pytest.mark.parametrize("present", [True, False])
def test_bf16_is_found_on_newer_and_older_torch(monkeypatch, present):
    capabilities = {"avx512_f": True, "avx512_bf16": present}
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: capabilities, raising=False)
    assert has_bf16(CPU) == present
    monkeypatch.delattr(torch.cpu, "get_capabilities")
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: present, raising=False)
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
