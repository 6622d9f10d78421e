"""Cases that go through this machine's perf. A faulty perf is a script around the real one."""

import json
import os
import shutil

import pytest

PERF = shutil.which("perf")
CASE = "perf.period.sweep.page-faults"
pytestmark = pytest.mark.skipif(not PERF, reason="there is no perf")


@pytest.fixture
def wrapped(write):
    """A perf that runs a line of shell first."""
    def wrap(line):
        path = write("a perf/perf", f'#!/bin/bash\n{line}\nexec {PERF} "$@"\n')
        path.chmod(0o755)
        return path
    return wrap


WRONG_PERIOD = 'set -- "${@/#100/200}"'
LOSES_A_LINE = f'[ "$1" = script ] && {{ {PERF} "$@" | sed 20d; exit; }}'
CUTS_A_COUNT = f'[ "$1" = stat ] && {{ {PERF} "$@" 2>&1 | sed "s/.  *page-/ page-/" >&2; exit; }}'


def test_the_cases_hold_and_leave_nothing_whatever_the_users_configuration(pmucheck, write,
                                                                           tmp_path):
    home = write("home/.perfconfig", "[call-graph]\nrecord-mode = none\n[report]\n"
                 "sort_order = cpu\n[stat]\nbig-num = true\n").parent
    for name in ("tmp", "cwd"):
        (tmp_path / name).mkdir()
    report = pmucheck.report(
        "run", "perf.record", "perf.stat.command", CASE, cwd=tmp_path / "cwd", status=0,
        env={**os.environ, "HOME": str(home), "TMPDIR": str(tmp_path / "tmp"),
             "PERF_CONFIG": str(home / ".perfconfig"), "PERF_BUILDID_DIR": str(home / "ids")})
    assert report["machine"]["perf"]
    assert sum(each["status"] in ("pass", "xfail") for each in report["results"]) >= 10
    assert [path.name for name in ("home", "tmp", "cwd")
            for path in (tmp_path / name).iterdir()] == [".perfconfig"]


@pytest.mark.parametrize("fault, case, shape", [
    (WRONG_PERIOD, CASE, "wrong-attr"),
    (LOSES_A_LINE, "perf.record.tid", "script-misses-sample"),
    (CUTS_A_COUNT, "perf.stat.command.text", "count-short"),
    ('[ "$1 $2" = "record -e" ] && kill -SEGV $$', "perf.record.command", "perf-failed")])
def test_a_fault_of_perf_is_put_down_to_it_and_shows_again_from_evidence(pmucheck, wrapped,
                                                                         tmp_path, fault, case,
                                                                         shape):
    ran = pmucheck.result(case, "--perf", wrapped(fault), "--evidence", tmp_path / "ev", status=1)
    assert ran["layer"] == "perf" and shape in ran.get("shapes", [ran["shape"]])
    (again,) = pmucheck.report("check", tmp_path / "ev", status=1)["results"]
    assert [again[key] for key in ("layer", "shape", "reason")] == [
        ran[key] for key in ("layer", "shape", "reason")]


def test_a_violation_that_shows_without_perf_too_is_the_kernels(pmucheck, write):
    strict = {"check": "period-outlier", "set": {"largest_share": 0}, "basis": "measured",
              "why": "A test."}
    profile = write("strict.yaml", json.dumps({"about": "A test.", "rules": [strict]}))
    result = pmucheck.result("perf.frequency.outlier.page-faults", "--profile", profile, status=1)
    assert result["layer"] == "kernel" and "through perf_event_open" in result["layer_why"]


@pytest.mark.parametrize("releases, status", [({}, "xfail"), ({"fixed_in": "2.6"}, "fail"),
                                              ({"match": {"perf": "2.6.*"}}, "fail")])
def test_a_known_issue_of_perf_goes_by_perfs_version(pmucheck, wrapped, write, releases, status):
    issue = {"layer": "perf", "case": "perf.record.tid", "shape": "script-misses-sample",
             "source": "A test.", **releases}
    result = pmucheck.result("perf.record.tid", "--perf", wrapped(LOSES_A_LINE),
                             "--add-known-issues", write("known.yaml", json.dumps([issue])))
    assert result["status"] == status


def test_without_perf_only_its_cases_skip(pmucheck):
    report = pmucheck.report("run", CASE, "period.sweep.page-faults", env={"PATH": "/nowhere"})
    results = {each["id"]: each for each in report["results"]}
    assert results["period.sweep.page-faults"]["status"] == "pass"
    assert results[CASE]["status"] == "skip" and "--perf FILE" in results[CASE]["remedy"]


@pytest.mark.parametrize("given, cause", [("/nowhere/perf", "no such program"),
                                          ("/bin/true", "gives no version")])
def test_what_is_no_perf_is_refused(pmucheck, given, cause):
    assert cause in pmucheck("run", CASE, "--perf", given, status=2).stderr


def test_the_matrix_of_forms_does_not_run_on_a_machine_that_is_kept(pmucheck):
    results = pmucheck.report("run", "perf.form", status=4)["results"]
    assert len(results) > 50 and {each["status"] for each in results} == {"skip"}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give up its privilege")
def test_without_the_privilege_bpf_cases_skip_with_the_remedy(pmucheck):
    result = pmucheck.result("bpf.overflow.page-faults.half",
                             under=["setpriv", "--bounding-set=-bpf,-sys_admin"])
    assert result["status"] == "skip" and "CAP_BPF" in result["remedy"]
