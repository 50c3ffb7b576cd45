"""Translators for low-resource languages that borrow from their relatives."""

import sys

from fairseq_ext.errors import UserError
lazy from fairseq_ext.decoding.translator import Translator

__version__ = "0.1.0"
__all__ = ["Translator", "UserError", "register"]


def register() -> None:
    """Add the task, architectures and training parts to fairseq. Safe to call again."""
    import fairseq_ext.registration  # noqa: F401


# --user-dir imports this package from inside fairseq.
if "fairseq" in sys.modules:
    register()
