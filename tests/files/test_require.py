"""'pmucheck check' passes nothing for want of having looked."""

import pytest

from ..support import ROOT

STRAY = ROOT / "fixtures/hard-recordings/stray-addresses-one-word-cmdline.data"
SOUND = ROOT / "fixtures/recordings/s390x-6.1-group-faults.data"
EVIDENCE = ROOT / "fixtures/evidence-s390x/evidence"


def failures(report):
    return {each["id"]: each for each in report["results"] if each["status"] == "fail"}


def test_stray_addresses_fail_though_cmdline_has_only_the_path_of_perf(pmucheck):
    report = pmucheck.report("check", STRAY, status=1)
    assert list(failures(report)) == ["file.origin"]
    assert {each["id"]: each["status"] for each in report["results"]}["file.stream"] == "pass"


@pytest.mark.parametrize("glob, failed", [
    ("period.sweep.page-faults", "period.sweep.page-faults"),
    ("period.sweep.*", "period.sweep.page-faults"),
    ("*.sweep.page-faults", "period.sweep.page-faults"),
    ("period.sweep", "period.sweep"),
])
def test_a_required_check_that_lacks_its_count_fails(pmucheck, glob, failed):
    found = failures(pmucheck.report("check", SOUND, "--require", glob, status=1))
    assert list(found) == [failed] and "--count" in found[failed]["remedy"]
    assert found[failed]["reason"].startswith("required, but not judged: ")
    pmucheck("check", SOUND, "--require", glob, "--exit-codes", "bisect", status=125)


def test_each_file_must_answer_a_required_check(pmucheck):
    report = pmucheck.report("check", SOUND, SOUND, "--require", "period.sweep.page-faults")
    assert len(failures(report)) == 2


@pytest.mark.parametrize("source", [SOUND, EVIDENCE])
@pytest.mark.parametrize("glob", ["nosuch.*", "period.sweep.nosuch"])
def test_a_glob_that_selects_nothing_is_bad_usage(pmucheck, source, glob):
    assert f"matches '{glob}'" in pmucheck("check", source, "--require", glob, status=2).stderr


def test_a_required_check_that_holds_changes_nothing(pmucheck):
    pmucheck("check", SOUND, "--require", "group.agreement.page-faults", status=0)


def test_a_required_skip_in_evidence_fails(pmucheck, write, tmp_path):
    cases = write("mine.yaml", "- {id: mine, events: 'no_such_pmu/config=1/', period: 9, "
                  "workload: spin, check: sample-count}")
    pmucheck("run", "mine", "--cases", cases, "--evidence", tmp_path / "ev", status=4)
    report = pmucheck.report("check", tmp_path / "ev", "--require", "mine", status=1)
    assert list(failures(report)) == ["mine"]
