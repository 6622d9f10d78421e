"""The machine that the lab runs on: its programs, its packages, and messages to the user."""

from __future__ import annotations

import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from .architectures import Architecture
from .errors import LabError
from .process import die_with_parent


def printable(text: str) -> str:
    """Replaces control characters, so that text from a guest cannot drive the user's terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def last_lines(text: str, count: int = 8) -> str:
    return "\n".join("  " + line for line in text.strip().splitlines()[-count:])


def checkout() -> Path | None:
    """The source tree. An installed package has none unless PMUCHECK_SOURCE names one."""
    root = Path(os.environ.get("PMUCHECK_SOURCE") or Path(__file__).resolve().parents[3])
    return root.resolve() if (root / "cmake" / "toolchains").is_dir() else None


def debian_release() -> str | None:
    """The codename of this machine's release, if it runs Debian itself."""
    path = Path("/etc/os-release")
    text = path.read_text() if path.exists() else ""
    codename = re.search(r"^VERSION_CODENAME=(\w+)$", text, re.MULTILINE)
    return codename[1] if codename and "ID=debian" in text.splitlines() else None


def install(*packages: str) -> None:
    """Installs Debian packages where it can; the caller finds out whether it has what it needs."""
    source = checkout()
    if source:
        library = source / "scripts" / "lib" / "packages.sh"
        subprocess.run(["bash", "-c", '. "$0" && need_packages "$@"', library, *packages])


def need_program(program: str, package: str | None = None) -> str:
    """The path of a program, which is installed first if it is missing."""
    package = package or program
    if not shutil.which(program):
        install(package)
    path = shutil.which(program)
    if not path:
        raise LabError(f"{program} is not on PATH; install it (Debian's package is {package})")
    return path


def need_compiler(arch: Architecture, name: str = "gcc") -> str:
    """The path of the gcc or g++ that builds for an architecture."""
    suffix = "" if arch.name == platform.machine() else "-" + arch.triplet.replace("_", "-")
    return need_program(f"{arch.triplet}-{name}", name + suffix)


def output_of(
    command: Sequence[str | Path],
    failure: str,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
) -> str:
    """Runs a command for its standard output. `failure` opens the error if it fails."""
    try:
        process = subprocess.Popen(
            command,
            cwd=cwd,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            preexec_fn=die_with_parent,
        )
    except OSError as error:
        raise LabError(f"{failure}: cannot run {command[0]}: {error.strerror}") from error
    with process:
        try:
            output, errors = process.communicate()
        finally:
            # SIGKILL would leave Ninja's compilers writing into the cache.
            process.terminate()
    if process.returncode != 0:
        said = last_lines(output + errors, 25)
        raise LabError(f"{failure}:\n{said or '  ' + shlex.join(map(str, command))}")
    return output


def build_jobs() -> str:
    return os.environ.get("PMUCHECK_JOBS") or str(len(os.sched_getaffinity(0)))
