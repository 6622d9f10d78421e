"""Events that open and close in mid-run, and cases that can crash a kernel."""

import json

import pytest

from ..support.runs import PASSING_CASE

WORK = {"name": "page-faults", "count": 100}
COUNTERS = {"id": "mine", "check": "known-work", "events": "{page-faults,page-faults}:u",
            "read_format": ["total_time_enabled"]}
OPEN, CLOSE = {"name": "open-event", "event": 1}, {"name": "close-event", "event": 1}


@pytest.fixture
def result_of(pmucheck, write):
    def run(case, *words):
        cases = write("mine.yaml", json.dumps([case, {**PASSING_CASE, "id": "other"}]))
        results = pmucheck.report("run", "--cases", cases, "mine", "other", *words)["results"]
        return next(each for each in results if each["id"] == "mine")
    return run


def test_a_member_has_only_the_work_of_its_own_life(result_of):
    result = result_of({**COUNTERS, "steps": [WORK, OPEN, WORK, CLOSE, WORK]})
    assert result["status"] == "pass", result["reason"]


@pytest.mark.parametrize("change, cause", [
    ({"steps": [WORK, CLOSE, OPEN]}, "opened at most once"),
    ({"steps": [WORK, CLOSE, CLOSE]}, "closed at most once"),
    ({"steps": [WORK, "open-event"]}, "open from the start"),
    ({"steps": [WORK, CLOSE, "reset"]}, "no other steps"),
    ({"steps": [WORK, CLOSE], "read_format": "group"}, "without group"),
    ({"steps": [WORK], "self_monitoring": True}, "needs a hardware event"),
])
def test_what_the_model_cannot_follow_is_refused(pmucheck, write, change, cause):
    cases = write("mine.yaml", json.dumps([{**COUNTERS, **change}]))
    assert cause in pmucheck("list", "--cases", cases, status=2).stderr


def test_a_case_that_can_crash_runs_only_on_a_disposable_machine(result_of, write):
    # This one is harmless, and only says that it is not.
    case = {**PASSING_CASE, "id": "mine", "needs": {"disposable": True}}
    assert "--disposable" in result_of(case)["remedy"]
    assert result_of(case, "--disposable")["status"] == "pass"
    issues = write("issues.yaml", json.dumps([{"case": "mine", "shape": "crash", "source": "us"}]))
    known = ["--disposable", "--add-known-issues", issues]
    assert "--strict" in result_of(case, *known)["remedy"]
    assert result_of(case, *known, "--strict")["status"] == "pass"


def test_the_verdict_tells_cases_that_can_crash_from_intrusive_ones(pmucheck, write):
    cases = write("mine.yaml", json.dumps([
        {**PASSING_CASE, "id": "mine.plain"},
        {**PASSING_CASE, "id": "mine.crashing", "needs": {"disposable": True}},
        {**PASSING_CASE, "id": "mine.intrusive", "needs": {"intrusive": True}}]))
    verdict = pmucheck("run", "--cases", cases, "mine").stdout
    assert "Not tested: mine.crashing: the case hangs or crashes" in verdict
    assert "Not tested: mine.intrusive: the case may watch or disturb" in verdict
    result = pmucheck.result("mine.intrusive", "--cases", cases, "--disposable")
    assert result["status"] == "pass" and "--disposable" in result["rerun"]


def test_a_signal_that_was_held_back_does_not_rearm_an_event_that_has_ended(result_of):
    # The task's own sleep between two steps is an overflow.
    result = result_of({"id": "mine", "check": "signal-count", "events": "context-switches",
                        "period": 1, "signal": "rearm",
                        "steps": [{"name": "sleep", "count": 1, "us": 300}]})
    assert result["status"] in ("pass", "skip"), result["reason"]


def test_the_signals_of_lost_samples_outlast_a_reset(result_of):
    result = result_of({"id": "mine", "check": "known-work", "events": "page-faults:u", "period": 1,
                        "sample": "stack_user", "signal": "sigtrap", "scope": "inherit",
                        "ring_pages": 1, "drain": False, "steps": [WORK, "reset", WORK]})
    assert result["status"] in ("pass", "skip"), result["reason"]
