"""Source trees in memory, from which cache keys and build folders are made."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from pathlib import Path


def read_tree(root: Path, globs: Sequence[str]) -> dict[Path, bytes]:
    paths = sorted(path for glob in globs for path in root.glob(glob) if path.is_file())
    return {path.relative_to(root): path.read_bytes() for path in paths}


def content_hash(files: dict[Path, bytes]) -> str:
    digest = hashlib.sha256()
    for path, data in files.items():
        digest.update(f"{path}\0{len(data)}\0".encode() + data)
    return digest.hexdigest()[:16]


def mirror_tree(files: dict[Path, bytes], copy: Path) -> None:
    """Makes `copy` hold just these files. It touches only what changed, so Ninja builds no more."""
    old = read_tree(copy, ["**/*"])
    for path in old.keys() - files.keys():
        (copy / path).unlink()
    for path, data in files.items():
        if old.get(path) != data:
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            (copy / path).write_bytes(data)
