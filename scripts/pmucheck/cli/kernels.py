"""`lab kernels`: list the kernels that can be had."""

from __future__ import annotations

import argparse

from ..base.architectures import ARCHITECTURES, architecture
from ..base.errors import LabError
from ..base.host import say
from ..images.kernels import cached_releases, catalogue, release_key
from .command import Command


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--arch", action="append", help="only this one; may be repeated")
    parser.add_argument("--refresh", action="store_true", help="fetch the package lists anew")


def execute(options: argparse.Namespace) -> int:
    print(f"{'ARCH':<8} {'RELEASE':<9} {'CACHED':<6} {'SUITE':<16} PACKAGE")
    for arch in map(architecture, options.arch or ARCHITECTURES):
        cached = cached_releases(arch)
        rows = {release: ("-", "-") for release in cached}
        try:
            rows |= {p.release: (p.suite, p.name) for p in catalogue(arch, options.refresh)}
        except LabError as error:
            if not cached:
                raise
            say(f"lab: listing only what is cached: {error}")
        for release in sorted(rows, key=release_key):
            suite, package = rows[release]
            held = "yes" if release in cached else "no"
            print(f"{arch.name:<8} {release:<9} {held:<6} {suite:<16} {package}")
    return 0


COMMAND = Command(
    name="kernels",
    about="list the kernels that can be had",
    add_options=add_options,
    execute=execute,
)
