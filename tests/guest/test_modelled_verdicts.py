"""Verdicts on the kernel's own PMU drivers, over the test kernel's modelled hardware."""

import pytest

from ..support.runs import report_in, statuses

S390X = ("run", "--arch", "s390x", "--kernel", "test", "--out", "out")
X86_64 = ("run", "--arch", "x86_64", "--kernel", "test", "--out", "out")
AGREEMENT = "group.agreement.cycles"


@pytest.mark.guest
def test_a_sound_facility_passes_under_its_own_profile_alone(lab, tmp_path, pmucheck):
    assert "modelled" in lab(*S390X, "--", AGREEMENT, "--evidence", "ev", status=0).stdout
    report = report_in(tmp_path / "out")
    assert report["machine"]["modelled"] and report["results"][0]["provisional"]
    assert report["profile"]["name"] == "s390x" and report["profile"]["chosen"] != "given"
    assert statuses(pmucheck.report("check", tmp_path / "out/ev")) == {AGREEMENT: "pass"}
    lab(*S390X, "--", AGREEMENT, "--profile", "generic", status=1)


@pytest.mark.guest
@pytest.mark.parametrize("fault, shape", [
    ("member-stuck", "member-stuck"),
    ("member-off=5", "totals-differ"),
    ("member-off=-5", "totals-differ"),
])
def test_a_faulty_member_fails(lab, tmp_path, fault, shape):
    lab(*S390X, "--with", fault, "--", AGREEMENT, status=1)
    assert report_in(tmp_path / "out")["results"][0]["shape"] == shape


@pytest.mark.guest
def test_a_pmu_that_can_hardly_be_judged_is_named_at_the_top(lab, tmp_path):
    done = lab(*S390X, "--with", "unauthorised-counters", "--",
               AGREEMENT, "period.sweep.cycles", "period.sweep.page-faults", status=0)
    alert = report_in(tmp_path / "out")["alert"]
    assert "hardly tested" in alert and "authorise the problem-state counter set" in alert
    assert done.stdout.index("hardly tested") < done.stdout.index("period.sweep.page-faults")


@pytest.mark.guest
def test_tuning_raises_a_limit_that_throttles_every_batch_and_restores_it(lab, tmp_path):
    lab(*S390X, "--with", "rate-limit=4000", "--", AGREEMENT, status=0)
    report = report_in(tmp_path / "out")
    assert "--tune-system" in report["results"][0]["rerun"]
    assert report["sysctls_after"] == report["machine"]["sysctls"]


@pytest.mark.all_kernels
def test_a_plateau_is_explained_as_throttling(lab, tmp_path):
    lab(*X86_64, "--with", "rate-limit=50000", "--icount", "0", "--", "period.sweep.cycles",
        status=0)
    report = report_in(tmp_path / "out")
    assert report["profile"]["name"] == "x86_64-intel"
    assert "plateau" in report["results"][0]["reason"]
    assert "(throttled)" in report["results"][0]["reason"]
