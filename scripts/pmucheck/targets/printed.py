"""Builds the programs that `pmucheck reproduce` prints, and runs them in a guest."""

from __future__ import annotations

import platform
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..base.architectures import Architecture
from ..base.host import install, need_compiler, output_of
from ..job.run import Run
from .guest import Guest

LOADERS = {"x86_64": "ld-linux-x86-64.so.2", "aarch64": "ld-linux-aarch64.so.1",
           "s390x": "ld64.so.1", "ppc64le": "ld64.so.2"}
WORKLOAD_OF_SCRIPT = re.compile(r"^cat >workload\.c <<'END'\n(.*?)^END$", re.M | re.S)
# A program changes no sysctl, and names the one that it needs. The kernel can lower its own limit
# on the sample rate, which must not reach the next program. A guest has no compiler for a script.
DRIVER = r"""
cd /programs
rate=$(sysctl -n kernel.perf_event_max_sample_rate)
try() {
    CC="sh /programs/cc /programs/$1.workload" timeout 60 "./$1" >printed 2>&1
    status=$?
}
for name in $(cat list); do
    sysctl -qw kernel.perf_event_max_sample_rate="$rate"
    try "$name"
    for setting in $(sed -n 's/.*: sysctl \(kernel\.[a-z_]*=[0-9]*\)$/\1/p' printed); do
        before=$(sysctl -n "${setting%=*}")
        sysctl -qw "$setting" && try "$name"
        sysctl -qw "${setting%=*}=$before"
    done
    echo "== $name $status"
    grep -Ev '^(ok |1\.\.)' printed | head -n 20
    [ "$status" != 0 ] || grep '^ok ' printed | tail -n 4
done
"""


@dataclass(frozen=True)
class Ending:
    status: int | None  # None if the guest did not live to the end
    lines: list[str]  # those that tell of a fault, or else the last few


def compiler_for(arch: Architecture) -> str:
    if arch.name != platform.machine():
        install(f"libc6-dev-{arch.debian}-cross")
    return need_compiler(arch)


def built(arch: Architecture, compiler: str, source: Path) -> Path:
    """Builds a program, or the workload of a script, for `run_in`."""
    program, text = source.with_suffix(".out"), source.read_text()
    if workload := WORKLOAD_OF_SCRIPT.search(text):
        source = source.with_suffix(".workload.c")
        source.write_text(workload[1])
    output_of([compiler, "-O2", "-Wall", "-Werror", "-pthread", "-o", program, source,
               f"-Wl,-rpath=/programs,--dynamic-linker=/programs/{LOADERS[arch.name]}"],
              f"{source} does not build")
    return program


def run_in(guest: Guest, sources: Sequence[Path], out: Path, timeout: float) -> list[Ending]:
    """Runs programs that have been built, one after the other, in one boot."""
    compiler = compiler_for(guest.arch)
    files = {name: Path(output_of([compiler, f"-print-file-name={name}"], f"there is no {name}")
                        .strip()).read_bytes() for name in ("libc.so.6", LOADERS[guest.arch.name])}
    for number, source in enumerate(sources):
        is_script = source.read_text().startswith("#!")
        files[f"{number}.workload" if is_script else str(number)] = (
            source.with_suffix(".out").read_bytes())
        if is_script:
            files[str(number)] = source.read_bytes()
    files |= {"list": " ".join(map(str, range(len(sources)))).encode(), "all": DRIVER.encode(),
              "cc": b'cp "$1" workload\n'}
    guest.programs = {f"programs/{name}": data for name, data in files.items()}
    run = Run(guest, ["workload", "command", "--", "sh", "/programs/all"], out, timeout)
    list(run.results())
    parts = re.split(r"^== (\d+) (\d+)\n", run.stdout.decode(errors="replace"), flags=re.M)[1:]
    endings = {int(number): Ending(int(status), text.splitlines())
               for number, status, text in zip(parts[::3], parts[1::3], parts[2::3])}
    lost = Ending(None, [run.stopped or run.stderr.strip()])
    return [endings.get(number, lost) for number in range(len(sources))]
