"""Translators for low-resource languages that borrow from their relatives."""

import sys
from typing import TYPE_CHECKING, Any

from fairseq_ext.errors import UserError

if TYPE_CHECKING:
    from fairseq_ext.decoding.translator import Translator

__version__ = "0.1.0"
__all__ = ["Translator", "UserError", "register"]


def register() -> None:
    """Add the task, architectures and training parts to fairseq. Safe to call again."""
    import fairseq_ext.registration  # noqa: F401


def __getattr__(name: str) -> Any:
    # Imported on demand, so that the command line starts without torch.
    if name == "Translator":
        from fairseq_ext.decoding.translator import Translator

        return Translator
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


# --user-dir imports this package from inside fairseq.
if "fairseq" in sys.modules:
    register()
