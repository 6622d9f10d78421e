"""The test kernel's models against a loop of known length, measured by perf and not by pmucheck."""

import math
import re
import subprocess
from pathlib import Path

import pytest

from pmucheck.base.architectures import ARCHITECTURES
from pmucheck.images.archive import Archive, base_suite
from pmucheck.job.plan import Job
from pmucheck.job.run import Run
from pmucheck.testkernel.guest import GuestOnTestKernel

INSTRUCTIONS = 100_000_000
NS_EACH = 4
CYCLES_PER_NS = {"s390x": 5.508, "x86_64": 3}
PERIOD = 4_000_000
SCRIPT = """
perf="$(echo /job/lib/ld*) --library-path /job/lib /job/perf"
$perf stat -x, -o counted -e instructions:u,cycles:u known_work {turns}
# A block of 126 entries is over the usual budget of a tick.
[ $(uname -m) = s390x ] && echo 1000000 >/proc/sys/kernel/perf_event_max_sample_rate
$perf record -q -c {period} -e cycles -o sampled.data \\
  $perf stat -x, -o counted-while-sampled -e cycles:u,cycles known_work {turns}
$perf script --comms known_work -i sampled.data -F ip,sym >samples
known_work {turns} rdpmc >rdpmc
"""


class Script(Job):
    def command(self, journal):
        return f"({SCRIPT.format(turns=INSTRUCTIONS // 2, period=PERIOD)}) >../stdout 2>../stderr"


def counts_in(path):
    return {event: int(count)
            for count, event in re.findall(r"^(\d+),,([\w:]+)", path.read_text(), re.MULTILINE)}


def libraries_of(program, root, found):
    dynamic = subprocess.check_output(["readelf", "-d", program], text=True)
    for name in set(re.findall(r"NEEDED.*\[(.*)\]", dynamic)) - found.keys():
        found[name] = next(path for path in root.rglob(name) if path.resolve().is_relative_to(root))
        libraries_of(found[name], root, found)
    return found


@pytest.mark.parametrize("name", [pytest.param("s390x", marks=pytest.mark.guest),
                                  pytest.param("x86_64", marks=pytest.mark.all_kernels)])
def test_perf_measures_known_work(name, tmp_path):
    arch = ARCHITECTURES[name]
    run = Run(GuestOnTestKernel(arch), ["probe"], tmp_path)
    run.target.image()
    root = Archive(base_suite(), arch.debian).unpacked("perf", ["linux-perf"], closure=True)
    perf, work = root / "usr/bin/perf", tmp_path / "known_work"
    subprocess.run([f"{arch.triplet}-gcc", "-O1", "-static", "-o", work,
                    Path(__file__).with_name("known_work.c")], check=True)
    libraries = {f"lib/{name}": path for name, path in libraries_of(perf, root, {}).items()}
    run.job = Script(["probe"], {"perf": perf, "known_work": work, **libraries},
                     folders={"out", "lib"})
    assert not list(run.results()) and run.status == 0, run.stderr

    counted, sampled = (counts_in(tmp_path / file) for file in ("counted", "counted-while-sampled"))
    symbols = (tmp_path / "samples").read_text().split()[1::2]
    print(name, counted, sampled, len(symbols), (tmp_path / "rdpmc").read_text())
    cycles = INSTRUCTIONS * NS_EACH * CYCLES_PER_NS[name]
    # The C library's start and the entry code of each tick come on top.
    assert INSTRUCTIONS <= counted["instructions:u"] <= 1.002 * INSTRUCTIONS
    assert cycles <= counted["cycles:u"] <= 1.002 * cycles
    # So does the model's own way to each sample.
    assert cycles <= sampled["cycles:u"] <= 1.005 * cycles
    # The exec and the exit each cut a period.
    assert abs(len(symbols) - sampled["cycles"] / PERIOD) <= 2
    # Which samples fall in a tick is binomial.
    share = sampled["cycles:u"] / sampled["cycles"]
    sigma = math.sqrt(len(symbols) * share * (1 - share))
    assert abs(symbols.count("main") - share * len(symbols)) <= 3 * sigma
    if name == "x86_64":
        by_rdpmc = int((tmp_path / "rdpmc").read_text().split()[1])
        assert INSTRUCTIONS <= by_rdpmc <= 1.002 * INSTRUCTIONS
