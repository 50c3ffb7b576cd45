"""The one error that users are meant to read, and the words for faults of the machine."""

import errno
import sys
from concurrent.futures import BrokenExecutor
from types import TracebackType

PREFIX = "fairseq-ext: error: "  # the recipes know a command's message by it
INTERRUPTED = "interrupted. Nothing that was saved is lost: run the same command again."
TOO_LITTLE_MEMORY = (
    "there is too little memory. Close other programs, or use a smaller --max-tokens, model or "
    "beam, and run the command again."
)
_ALLOCATION_FAILURES = ("out of memory", "can't allocate memory", "bad_alloc", "Cannot allocate")


class UserError(Exception):
    """Bad input. The message names the file, line or flag, the cause and the remedy."""


def flag_for(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def explain(error: BaseException | None) -> str | None:
    """The message for an error, or for one that led to it. None for a bug."""
    if error is None:
        return None
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, KeyboardInterrupt):
        return INTERRUPTED
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return (
            f"the output cannot be written, as the disk is full ({error}). Make room and run the "
            "same command again; what was saved before is whole."
        )
    if isinstance(error, MemoryError | BrokenExecutor) or (
        isinstance(error, RuntimeError | OSError)
        and any(words in str(error) for words in _ALLOCATION_FAILURES)
    ):
        return TOO_LITTLE_MEMORY
    if isinstance(error, FloatingPointError):
        return (
            "the loss has turned NaN or infinite, so training stopped before it changed the "
            "weights or the last checkpoint. Train with a lower --lr, or with --precision fp32."
        )
    return explain(error.__context__)


def report(message: object) -> None:
    print(f"{PREFIX}{message}", file=sys.stderr)


def hide_tracebacks_of_user_errors() -> None:
    """Make fairseq's own commands end with our message alone."""
    previous = sys.excepthook

    def hook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if message := explain(error):
            report(message)
        else:
            previous(kind, error, trace)

    sys.excepthook = hook
