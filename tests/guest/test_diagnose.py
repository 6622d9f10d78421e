"""'pmucheck diagnose' where perf drives an event to the rate limit, which is for a guest."""

import json

import pytest

from pmucheck.base.architectures import ARCHITECTURES
from pmucheck.targets.guest import Guest, GuestOptions

from ..support.guest_scripts import run_script

pytestmark = pytest.mark.all_kernels


def diagnosed(folder, kernel, rate_limit, options, workload):
    script = f"""
        echo {rate_limit} >/proc/sys/kernel/perf_event_max_sample_rate
        pmucheck diagnose --json diagnosis.json -- \\
          perf record -N -B --no-bpf-event -o /perf.data {options} -- pmucheck workload {workload}
        pmucheck check /perf.data"""
    guest = Guest(ARCHITECTURES["x86_64"], kernel, GuestOptions(perf="6.1"))
    assert run_script(guest, script, folder).status == 0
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
