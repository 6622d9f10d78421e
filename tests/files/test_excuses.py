"""Real evidence with a few numbers changed, so synthetic: no excuse may hide the fault in it."""

import errno
import json
import os
import tarfile

import pytest

from ..support import ROOT


@pytest.fixture
def edited(tmp_path):
    with tarfile.open(ROOT / "fixtures/edited-evidence.tar.xz") as archive:
        archive.extractall(tmp_path)
    return tmp_path


def edit_runs(folder, change):
    for path in folder.glob("*/trial-*.json"):
        run = json.loads(path.read_text())
        change(run)
        path.write_text(json.dumps(run))


def verdict(pmucheck, folder, status):
    (result,) = pmucheck.report("check", folder, status=status)["results"]
    return result


@pytest.fixture
def changed(pmucheck, tmp_path):
    """Runs a case that passes, changes its evidence, and gives the verdict on that."""
    def run_and_change(case, change, status=1):
        folder = tmp_path / "evidence"
        pmucheck("run", case, "--evidence", folder, status=0)
        assert verdict(pmucheck, folder, 0)["status"] == "pass"
        edit_runs(folder, change)
        return verdict(pmucheck, folder, status)
    return run_and_change


@pytest.mark.parametrize("name, shape, words", [
    ("lost-in-an-empty-ring", "unexplained-shortfall", "though the ring had room"),
    ("wrong-addresses-and-a-loss", "wrong-data-address", "0 of 2,000 samples"),
    ("off-for-nine-tenths", "step-short", "has 40 samples"),
    ("another-fault-of-a-known-shape", "lost-count-drops", "from 4,915 to 4,908"),
])
def test_a_fault_behind_an_excuse_fails(pmucheck, edited, name, shape, words):
    result = verdict(pmucheck, edited / name, 1)
    assert (result["status"], result["shape"]) == ("fail", shape)
    assert words in result["reason"]


def test_a_larger_claim_excuses_no_more(pmucheck, edited):
    def claim_ninety_million(run):
        run["marks"][-1]["readings"][0]["lost"] = 90_000_000
    edit_runs(edited / "lost-in-an-empty-ring", claim_ninety_million)
    assert verdict(pmucheck, edited / "lost-in-an-empty-ring", 1)["status"] == "fail"


def test_a_second_fault_is_reported_beside_the_first(pmucheck, edited):
    def run_longer_than_enabled(run):
        run["marks"][-1]["readings"][0]["running"] *= 2
    edit_runs(edited / "off-for-nine-tenths", run_longer_than_enabled)
    result = verdict(pmucheck, edited / "off-for-nine-tenths", 1)
    assert {"step-short", "wrong-time"} <= set(result["shapes"])


@pytest.mark.parametrize("error", [errno.EPERM, errno.EACCES])
@pytest.mark.parametrize("privileged, status", [(True, "fail"), (False, "pass")])
def test_only_an_ordinary_user_may_be_forbidden_a_valid_call(changed, error, privileged, status):
    def forbid_one_call(run):
        run["privileged"] = privileged
        next(mark for mark in run["marks"] if mark["step"] == "try")["error"] = error
    assert changed("errno.accepted", forbid_one_call, int(privileged))["status"] == status


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it takes two CPUs")
def test_an_inherited_event_cannot_run_longer_than_it_is_enabled_on_one_cpu(changed):
    def overrun_on_one_cpu(run):
        (reading,) = run["marks"][-1]["readings_by_target"][0]
        reading["running"] = reading["enabled"] + 1
    result = changed("target.inherit.page-faults", overrun_on_one_cpu)
    assert result["shape"] == "wrong-time" and "on CPU" in result["reason"]


@pytest.mark.parametrize("case", ["target.task.page-faults", "period.sweep.page-faults"])
def test_a_software_event_that_says_it_waited_is_no_sign_of_a_busy_pmu(changed, case):
    def halve_time_running(run):
        for mark in run["marks"]:
            mark["readings"][0]["running"] //= 2
    assert "wrong-time" in changed(case, halve_time_running)["shapes"]


def test_a_clocks_losses_in_a_ring_with_room_go_to_late_timers(changed):
    def claim_losses(run):
        run["marks"][-1]["readings"][0]["lost"] += 1000
    periods = changed("period.sweep.cpu-clock", claim_losses, 0)["metrics"]["periods"]
    assert all(each["lost"] == 0 and each["lost_claimed"] >= 1000 for each in periods)


@pytest.mark.parametrize("case", ["period.sweep.page-faults", "continuity.fork.page-faults"])
def test_times_are_held_from_below_in_any_case(changed, case):
    def keep_a_tenth_of_each_time(run):
        for mark in run["marks"]:
            # With switches, only a workload that watches the clock gives a bound.
            if mark.get("work"):
                mark["work"].update(blocks=0, preemptions=0)
            for reading in sum(mark.get("readings_by_target", []), mark["readings"]):
                reading["enabled"] //= 10
                reading["running"] //= 10
    assert changed(case, keep_a_tenth_of_each_time)["shape"] == "wrong-time"


def test_a_loss_from_a_ring_with_room_fails_though_no_sample_is_missing(changed):
    def claim_losses(run):
        run["marks"][-1]["readings"][0]["lost"] += 5
    assert changed("period.sweep.page-faults", claim_losses)["shape"] == "wrong-losses"
