"""The one error that users are meant to read."""

import sys
from types import TracebackType

PREFIX = "fairseq-ext: error: "  # the recipes know a command's message by it


class UserError(Exception):
    """Bad input. The message names the file, line or flag, the cause and the remedy."""


def report(error: BaseException) -> None:
    print(f"{PREFIX}{error}", file=sys.stderr)


def hide_tracebacks_of_user_errors() -> None:
    """Make fairseq's own commands end with our message alone."""
    previous = sys.excepthook

    def hook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        # fairseq re-raises errors in loading a checkpoint as a bare Exception.
        for candidate in (error, error.__context__):
            if isinstance(candidate, UserError):
                report(candidate)
                return
        previous(kind, error, trace)

    sys.excepthook = hook
