"""The workarounds without which fairseq cannot be imported on today's Python and torch.

A plugin loads too late for them, so Python calls `install` as it starts (see setup.py). Nothing
changes until fairseq is imported. This stands outside the package, as fairseq skips a --user-dir
that is in memory already.
"""

import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
lazy import dataclasses
lazy from collections.abc import Callable, Sequence
lazy from types import ModuleType, NoneType
lazy from typing import Any, Union, get_args, get_origin
lazy from unittest import mock

type Run = Callable[[Any], None]  # runs the code of a module


def _import_missing_type(run: Run, module: Any) -> None:
    """fairseq imports a private name that Python 3.15 removed."""
    with mock.patch.object(dataclasses, "_MISSING_TYPE", type(dataclasses.MISSING), create=True):
        run(module)


def _read_optional_flags(run: Run, module: Any) -> None:
    """fairseq knows Optional[int] by its printed form, which is `int | None` from Python 3.14."""
    run(module)
    stock = module.interpret_dc_type

    def interpret(kind: Any) -> Any:
        is_optional = get_origin(kind) is Union and get_args(kind)[-1] is NoneType
        return get_args(kind)[0] if is_optional else stock(kind)

    module.interpret_dc_type = interpret


def _do_without_torchscript(run: Run, module: Any) -> None:
    """torch 2.16 has no torch.jit.script. The functions that fairseq gives it are plain Python."""
    with mock.patch("torch.jit.script", lambda function: function, create=True):
        run(module)


_MENDED = {
    "fairseq": _import_missing_type,
    "fairseq.dataclass.utils": _read_optional_flags,
    "fairseq.models.model_utils": _do_without_torchscript,
}


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        _MENDED[self.name](super().exec_module, module)


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in _MENDED else None
        if spec and spec.origin:
            spec.loader = _Loader(name, spec.origin)
        return spec


def install() -> None:
    sys.meta_path.insert(0, _Finder())
