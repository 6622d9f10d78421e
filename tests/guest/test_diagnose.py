"""'pmucheck diagnose' where perf drives an event to the rate limit, which is for a guest."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path, PurePosixPath

import pytest

from pmucheck.base.architectures import ARCHITECTURES
from pmucheck.job.plan import Job
from pmucheck.job.run import Run
from pmucheck.targets.guest import Guest, GuestOptions

PERF = "/usr/bin/perf"
pytestmark = pytest.mark.all_kernels


class WithPerf(Job):
    """Installs this machine's perf and its libraries, and runs the words as a script."""

    def command(self, journal):
        return f"(cp -r ../root/* / && {' && '.join(self.args)}) >../stdout 2>../stderr"


def diagnosed(folder, kernel, rate_limit, options, workload):
    linked = subprocess.run(["ldd", PERF], capture_output=True, text=True, check=True).stdout
    files = {f"root{path}": Path(path) for path in [PERF, *re.findall(r"/\S+", linked)]}
    record = [PERF, "record", "-N", "-B", "--no-bpf-event", "-o", "/perf.data", *options.split()]
    script = [f"echo {rate_limit} >/proc/sys/kernel/perf_event_max_sample_rate",
              shlex.join(["pmucheck", "diagnose", "--json", "diagnosis.json", "--", *record, "--",
                          "pmucheck", "workload", *workload.split()]),
              "pmucheck check /perf.data"]
    run = Run(Guest(ARCHITECTURES[os.uname().machine], kernel, GuestOptions()), ["probe"], folder)
    run.job = WithPerf(script, files, {"out", *(str(PurePosixPath(name).parent) for name in files)})
    assert not list(run.results())
    print(run.stdout.decode(), run.stderr)
    assert run.status == 0
    report = json.loads((folder / "diagnosis.json").read_text())
    (account,) = report["recordings"][0]["accounts"]
    return account, report["warnings"]


@pytest.mark.parametrize("kernel", ["6.12", "7.2"])
def test_throttling_is_named_with_its_share(tmp_path, kernel):
    # Of the 4,000 samples a second that are asked for, the limit allows 1,000.
    account, warnings = diagnosed(tmp_path, kernel, 1000, "-e cpu-clock -c 250000",
                                  "spin --ms 2000")
    (shortfall,) = (each for each in account["shortfalls"] if each["cause"] == "throttled")
    assert shortfall["share"] == pytest.approx(0.75, abs=0.15)
    assert any("perf_event_max_sample_rate" in warning for warning in warnings)


@pytest.mark.parametrize("options", ["-F max", "-e sched:sched_stat_runtime -c 1000"])
def test_sampling_at_the_limit_is_no_fault(tmp_path, options):
    account, _ = diagnosed(tmp_path, "7.2", 5000, options, "threads")
    assert account["samples"] > 0
