"""Chooses the planted faults or the mutations to score."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from fnmatch import fnmatchcase

from ..base.architectures import Architecture
from ..base.errors import UsageError
from ..testkernel.faults import Fault, planted_faults
from ..testkernel.image import built_image, kernel_source
from ..testkernel.mutations import draw, fresh_candidates


def matching(faults: Sequence[Fault], globs: Sequence[str]) -> list[Fault]:
    """A glob may match a fault's name, its area or its file. Without globs every fault matches."""

    def fits(fault: Fault, glob: str) -> bool:
        names = [fault.name, fault.area, *(change.file for change in fault.changes)]
        return any(fnmatchcase(name, glob) for name in names)

    for glob in globs:
        if not any(fits(fault, glob) for fault in faults):
            raise UsageError(f"no fault matches '{glob}'; 'lab faults' lists them")
    return [fault for fault in faults if not globs or any(fits(fault, each) for each in globs)]


def sample(faults: Sequence[Fault], size: int, seed: int) -> list[Fault]:
    """A fault's rank depends on its name alone, so that a new fault hardly changes a sample."""
    ranked = sorted(faults, key=lambda one: hashlib.sha256(f"{seed} {one.name}".encode()).digest())
    return [fault for fault in faults if fault in ranked[:size]]


def drawn_mutations(arch: Architecture, count: int, seed: int) -> tuple[Fault, ...]:
    config = built_image(arch).with_name("config").read_text()
    return tuple(draw(fresh_candidates(kernel_source(), config, planted_faults()), count, seed))
