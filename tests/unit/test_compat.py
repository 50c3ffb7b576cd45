import pytest
import torch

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
