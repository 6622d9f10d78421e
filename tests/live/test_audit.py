"""`pmucheck audit` and `pmucheck calibrate`."""

import json

import pytest
import yaml

from ..support import ROOT
from ..support.runs import OUTLIER_CASE, outlier_profile

PROFILES = sorted(path.stem for path in (ROOT / "arch").glob("*.yaml")
                  if path.stem != "known-issues")
EXCUSES = {"a claimed loss", "a throttle", "a small ring", "re-arming", "a stall", "multiplexing"}


def audit(pmucheck, profile, status):
    return json.loads(pmucheck("audit", "--profile", profile, "--json", "-",
                               status=status).stdout)["faults"]


@pytest.mark.parametrize("profile", PROFILES)
def test_every_check_can_fail_under_every_profile(pmucheck, profile):
    checks = {case["check"] for case in json.loads(pmucheck("list", "--json", "-").stdout)["cases"]}
    rows = audit(pmucheck, profile, 0)
    without_a_case = {"readings", "file-stream", "file-mode", "file-origin", "file-rate",
                      "bpf-program", "perf-events", "perf-readback"}
    assert {row["check"] for row in rows} == checks | without_a_case
    assert all(0 < row["smallest_caught"] <= row["must_catch"] for row in rows)
    for row in rows:
        assert set(row["behind"]) == EXCUSES and "holds" not in row["behind"].values()


@pytest.mark.parametrize("check, rule", [
    ("branch-empty", "set: {empty_share: 100%}"),
    ("branch-empty", "set: {empty_share: none}"),
    ("sample-count", "set: {tolerance: 40%}, when: {case: period.sweep.page-faults}"),
    ("sample-count", "set: {skid: 1e9}, when: {pmu: cpum_sf}"),
    ("period-outlier", "set: {least_samples: 1e9}"),
    ("group-agreement", "set: {sample_tolerance: 40%, total_tolerance: 40%}"),
    ("sample-count", "set: {dropped_share: 100%}"),
    ("offcpu-minimum", "skip: it is flaky"),
])
def test_useless_limits_fail_the_audit(pmucheck, write, check, rule):
    profile = write("wide.yaml", f"rules: [{{check: {check}, {rule}, basis: measured, why: x}}]")
    rows = audit(pmucheck, profile, 1)
    assert {row["check"] for row in rows if row["status"] == "fail"} == {check}


def test_calibrate_writes_a_profile_that_can_be_used_and_audited(pmucheck, tmp_path):
    path = tmp_path / "measured.yaml"
    pmucheck("calibrate", "frequency.outlier.cpu-clock", "--trials", 3, "--out", path, status=0)
    (rule,) = yaml.safe_load(path.read_text())["rules"]
    assert rule["basis"] == "measured" and "3 trials needed from" in rule["why"]
    assert rule["set"] == {"largest_share": 0.05}
    result = pmucheck.result("frequency.outlier.cpu-clock", "--profile", path, status=0)
    assert result["limits"]["largest_share"]["value"] == 0.05
    audit(pmucheck, path, 0)


def test_calibrate_refuses_a_broken_invariant(pmucheck, write, tmp_path):
    cases = write("cases.yaml", json.dumps([{**OUTLIER_CASE, "id": "broken"}]))
    profile = write("profile.yaml", json.dumps(outlier_profile(0)))
    done = pmucheck("calibrate", "--cases", cases, "broken", "--profile", profile,
                    "--out", tmp_path / "out", status=1)
    assert "refused   broken" in done.stderr
    assert not (tmp_path / "out").exists()
