"""The programs of docs/results/findings.md show their faults, on the kernels that have them."""

import json

import pytest

from pmucheck.base.architectures import ARCHITECTURES
from pmucheck.targets.guest import Guest, GuestOptions

from ..support import ROOT
from ..support.guest_scripts import run_script

FINDINGS = ROOT / "docs/results/findings"
# On 6.12 the last one fails for an older fault: throttling stops the leader alone.
OF_BOTH = ["finding.large-pebs-refresh", "finding.lbr-filter-ppp", "finding.lbr-filter-shared",
           "finding.period-after-fork", "finding.shared-page", "finding.signal-twice",
           "finding.uprobe-before-exec", "branch.kept.intel-stopped",
           "ring.page-running.mapped-late", "counts.throttled.cpu-clock"]
OF_ONE = {"6.12": ["throttle.records.intel-moved"], "7.3": ["finding.pebs-count-behind"]}
pytestmark = pytest.mark.all_kernels


@pytest.mark.parametrize("kernel", OF_ONE)
def test_the_printed_programs_fail_where_their_cases_do(lab, tmp_path, kernel):
    cases = OF_BOTH + OF_ONE["6.12"] + OF_ONE["7.3"]
    lab("programs", "--pmu", "intel", "--kernel", kernel, "--least", "100", "--out", "out",
        "--", "--cases", FINDINGS / "cases.yaml", *cases, status=0)
    rows = json.loads((tmp_path / "out/programs.json").read_text())
    assert {row["case"]: (row["verdict"], row["outcome"]) for row in rows} == {
        case: ("xfail" if case in OF_BOTH + OF_ONE[kernel] else "pass", "agrees") for case in cases}


@pytest.mark.parametrize("finding, kernel, status", [
    ("pebs-after-hotplug", "6.12", 0), ("pebs-after-hotplug", "7.3", 1),
    ("pebs-count-jumps", "6.12", 1), ("pebs-count-jumps", "7.3", 1),
    ("lbr-stack-threads", "6.12", 0), ("lbr-stack-threads", "7.3", 1),
    ("throttled-sibling", "6.12", 0), ("throttled-sibling", "7.3", 1),
    ("pebs-left-on", "6.12", 0), ("pebs-left-on", "7.3", 1), ("lbr-stack-grows", "7.3", 1)])
def test_a_program_without_a_case_shows_its_fault(tmp_path, finding, kernel, status):
    pmu = "intel-hybrid" if finding == "lbr-stack-grows" else "intel"
    machine = Guest(ARCHITECTURES["x86_64"], kernel, GuestOptions(cpus=2, pmu=pmu))
    limit = "echo 2000 >/proc/sys/kernel/perf_event_max_sample_rate; "
    script = limit + finding if finding.startswith(("throttled", "pebs-left")) else finding
    assert run_script(machine, script, tmp_path, [FINDINGS / f"{finding}.c"]).status == status
