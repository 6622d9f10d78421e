"""Exploring in guests, and its findings as cases and as C."""

import pytest

from pmucheck.base.architectures import ARCHITECTURES
from pmucheck.cli.guests import guest_of
from pmucheck.targets.guest import GuestOptions

from ..support.guest_scripts import run_script
from ..support.runs import report_in, statuses

# Each of five faults of released kernels, with a release that has it and one that has not.
FAULTS = [("group.throttled.cycles", "6.12", "6.16.3"),
          ("clock.count.cpu-clock", "6.16.3", "6.12"),
          ("refresh.rearm.tracepoint", "6.16.12", "6.16.3"),
          ("loss.after-fork.page-faults", "6.12", None),
          ("clock.throttled.task-clock", "6.12", None)]


def status_in_guest(pmucheck, case, folder, arch, kernel, switches=()):
    folder.mkdir(exist_ok=True)
    pmucheck("reproduce", case, "--profile", f"qemu-{arch}", "--c", folder / "r.c", status=0)
    guest = guest_of(ARCHITECTURES[arch], kernel, GuestOptions(switches=switches))
    return run_script(guest, "echo 2000 >/proc/sys/kernel/perf_event_max_sample_rate; r", folder,
                      [folder / "r.c"]).status


@pytest.mark.guest
def test_a_planted_fault_is_found_shrunk_replayed_and_printed_as_c(lab, pmucheck, tmp_path):
    guest = ["run", "--arch", "s390x", "--kernel", "test"]
    explore = ["--", "explore", "--seed", "1", "--seconds", "10"]
    lab(*guest, "--out", "sound", *explore, status=0)
    metrics = report_in(tmp_path / "sound")["results"][-1]["metrics"]
    assert metrics["judged"] > metrics["scenarios"] / 2

    fault = "reset-ignored"
    lab(*guest, "--with", fault, "--out", "broken", *explore, status=1)
    id = "explore.known-work.not-reset"
    (found,) = (each for each in report_in(tmp_path / "broken")["results"] if each["id"] == id)
    assert found["status"] == "fail" and found["metrics"]["operations"] <= 2
    case = tmp_path / f"broken/findings/{id}.yaml"
    lab(*guest, "--with", fault, "--out", "again", "--", "run", "--cases", case, id, status=1)
    assert statuses(report_in(tmp_path / "again")) == {id: "fail"}
    for switches, status in (((fault,), 1), ((), 0)):
        assert status_in_guest(pmucheck, case, tmp_path / "c", "s390x", "test", switches) == status


@pytest.mark.all_kernels
@pytest.mark.parametrize("case, broken, sound", FAULTS)
def test_a_program_shows_the_fault_of_a_released_kernel(pmucheck, tmp_path, case, broken, sound):
    assert status_in_guest(pmucheck, case, tmp_path, "aarch64", broken) == 1
    if sound:
        assert status_in_guest(pmucheck, case, tmp_path, "aarch64", sound) == 0


@pytest.mark.all_kernels
def test_a_fault_of_the_pmu_is_found_shrunk_and_replayed(lab, tmp_path):
    guest = ["run", "--pmu", "intel", "--kernel", "7.3", "--with", "lbr-dead"]
    lab(*guest, "--out", "broken", "--", "explore", "--seed", "1", "--seconds", "60", status=1)
    found = [each for each in report_in(tmp_path / "broken")["results"]
             if each["id"].startswith("explore.branch-") and each["status"] == "fail"]
    assert found and found[0]["metrics"]["operations"] <= 2
    id = found[0]["id"]
    replay = ["--", "run", "--cases", tmp_path / f"broken/findings/{id}.yaml", id]
    lab(*guest, "--out", "again", *replay, status=1)
    lab(*guest[:-2], "--out", "sound", *replay, status=0)
