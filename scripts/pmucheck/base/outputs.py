"""Writes the files that the user gets. A rewritten one keeps its mode, and a link stays a link."""

from __future__ import annotations

import os
import secrets
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

OWNER_ONLY = stat.S_IRWXG | stat.S_IRWXO  # as bits to withhold


def link_target(path: Path) -> Path:
    return Path(os.path.realpath(path))


def withheld_by(sources: Iterable[Path]) -> int:
    """The mode bits that a file must lack, to be no more readable than any of its sources."""
    withheld = 0
    for status in map(os.stat, sources):
        if not status.st_mode & stat.S_IROTH:
            our_group_reads = status.st_mode & stat.S_IRGRP and status.st_gid == os.getegid()
            withheld |= stat.S_IRWXO if our_group_reads else OWNER_ONLY
    return withheld


def write_output(
    path: Path, data: bytes, withheld: int = 0, removed: os.stat_result | None = None
) -> None:
    """An interruption leaves the old file. `removed` describes an old file that is already gone."""
    if path.exists() and not path.is_file():
        path.write_bytes(data)  # a rename would replace the device or the pipe itself
        return
    target = link_target(path)
    old = path.stat() if path.exists() else removed
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".pmucheck-{secrets.token_hex(8)}")
    mode = 0o600 if old else 0o666 & ~withheld
    descriptor = os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
    try:
        with open(descriptor, "wb") as file:
            # The old owner may be one of the users who cannot read a private source.
            if old and not withheld:
                with suppress(OSError):
                    os.fchown(descriptor, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
            new = os.fstat(descriptor)
            if withheld and new.st_gid != os.getegid():  # a set-group-ID folder chose the group
                withheld = OWNER_ONLY
            if old or withheld:
                os.fchmod(descriptor, (old or new).st_mode & 0o777 & ~withheld)
            file.write(data)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
