"""--fail-on makes a cause of the account a result."""

import pytest

from ..support import ROOT
from ..support.made_up_recordings import CYCLES, MadeUpRecording
from .recordings import THROTTLED, results_of, unpacked

HARD = ROOT / "fixtures/hard-recordings"
CAUSES = ["lost", "throttled", "multiplexed", "filtered", "overwritten", "short-tasks", "excluded",
          "stolen", "substituted", "truncated-stacks", "broken-stacks"]


def lossy():
    made = MadeUpRecording()
    for _ in range(90):
        made.sample()
    made.lost(10)
    return bytes(made)


@pytest.mark.parametrize("gate, status", [
    ("lost", 1), ("lost=0", 1), ("lost=9.9%", 1), ("lost=0.1", 0), ("lost=50%", 0)])
def test_a_share_above_the_gate_fails(pmucheck, gate, status):
    report = pmucheck.report("check", "-", "--fail-on", gate, input=lossy(), status=status)
    (result,) = results_of(report, "shortfall")
    assert (result["id"], result["status"]) == ("shortfall.lost", ["pass", "fail"][status])
    assert result["metrics"]["share"] == 0.1 and result["shape"] == ["", "lost"][status]


def test_a_gate_with_a_share_sees_what_the_account_does_not_name(pmucheck):
    made = MadeUpRecording(fields=1 << 5, max_stack=2)
    for depth in [2] + [1] * 199:
        made.sample(chain=[2**64 - 512, *[0x400100] * depth])
    for gate, status in [("truncated-stacks", 0), ("truncated-stacks=0.4%", 1)]:
        report = pmucheck.report("check", "-", "--fail-on", gate, input=bytes(made), status=status)
        assert report["warnings"] == []


def test_each_file_and_cause_has_its_result(pmucheck, tmp_path):
    report = pmucheck.report("check", THROTTLED, unpacked(tmp_path, HARD / "lossy.data.xz"),
                             "--fail-on", "throttled", "--fail-on", "lost", status=1)
    assert [each["status"] for each in results_of(report, "shortfall")] == [
        "fail", "pass", "pass", "fail"]


def test_stolen_time_is_gated_by_the_count_of_another_run(pmucheck):
    report = pmucheck.report("check", HARD / "clock-stolen.data", "--count",
                             HARD / "clock-stolen.stat", "--fail-on", "stolen", status=1)
    assert results_of(report, "shortfall")[0]["shape"] == "stolen"


@pytest.mark.parametrize("cause", CAUSES)
def test_a_cause_that_the_file_cannot_show_does_not_pass(pmucheck, cause):
    made = MadeUpRecording(CYCLES)
    for _ in range(100):
        made.sample()
    is_blind = cause in ("multiplexed", "short-tasks", "substituted") or "stacks" in cause
    report = pmucheck.report("check", "-", "--fail-on", cause, input=bytes(made),
                             status=int(is_blind))
    (result,) = results_of(report, "shortfall")
    assert result.get("unjudged", False) == is_blind == bool(result["remedy"])


def test_a_partial_recording_passes_no_gate(pmucheck):
    report = pmucheck.report("check", "-", "--fail-on", "throttled", input=lossy()[:-3], status=1)
    assert "partial" in results_of(report, "shortfall")[0]["reason"]


@pytest.mark.parametrize("flag", ["--html", "--markdown", "--junit", "--ktap", "--kcidb", "--tmt",
                                  "--lava"])
def test_every_format_has_the_failure(pmucheck, tmp_path, flag):
    done = pmucheck("check", "-", "--fail-on", "lost", flag, tmp_path / "out", input=lossy(),
                    status=1)
    assert "shortfall.lost" in (tmp_path / "out").read_text()
    assert "FAILED" in done.stdout and "ticket:" not in done.stdout


@pytest.mark.parametrize("gates, words", [
    (["broken-stack"], "did you mean 'broken-stacks'"), (["lost,throttled"], "repeat the flag"),
    (["lost=5"], "lost=5%"), (["lost="], "share"), (["lost=-1"], "share"), (["lost=nan"], "share"),
    (["lost", "lost=1%"], "twice")])
@pytest.mark.parametrize("command", ["check", "diagnose"])
def test_a_bad_gate_is_refused_before_anything_runs(pmucheck, tmp_path, command, gates, words):
    rest = [THROTTLED] if command == "check" else ["--", "perf", "record", "true"]
    done = pmucheck(command, *(f"--fail-on={gate}" for gate in gates), *rest, status=2,
                    cwd=tmp_path)
    assert words in done.stderr and not list(tmp_path.iterdir())


def test_evidence_has_no_account_to_gate(pmucheck):
    done = pmucheck("check", ROOT / "fixtures/evidence-s390x/evidence", "--fail-on", "lost",
                    status=2)
    assert "evidence" in done.stderr
