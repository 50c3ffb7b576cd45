"""A digest of a file or a folder that does not depend on where it is."""

import hashlib
import os
from pathlib import Path


def content_hash(path: Path, leave_out: Path | None = None) -> str:
    total = hashlib.sha256()
    for file in sorted(path.rglob("[!.]*")) if path.is_dir() else [path]:
        if file.is_file() and not (leave_out and file.absolute().is_relative_to(leave_out)):
            total.update(
                os.fsencode(file.relative_to(path) if path.is_dir() else file.name) + b"\0"
            )
            with file.open("rb") as stream:
                while block := stream.read(1 << 20):
                    total.update(block)
    return total.hexdigest()
