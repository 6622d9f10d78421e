"""Verdicts on the PMU drivers of Debian's kernels, over modelled hardware."""

import pytest

from ..support.runs import report_in, statuses

AGREEMENT = "group.agreement.cycles"
BRANCHES = ["branch.empty.system-wide", "branch.empty.idle-cpu", "branch.order.user",
            "branch.order.both-modes"]
LEAKS = ["branch.user-only", "truth.user-only.instructions"]
guest, all_kernels = pytest.mark.guest, pytest.mark.all_kernels


def on(pmu, *switches, kernel="6.1", options=()):
    return ("run", "--pmu", pmu, "--kernel", kernel, *(f"--with={each}" for each in switches),
            *options, "--out", "out", "--")


def shapes(folder):
    return {each["id"]: each["shape"] for each in report_in(folder)["results"]
            if each["status"] == "fail"}


@guest
def test_a_sound_facility_passes_under_its_own_profile_alone(lab, tmp_path, pmucheck):
    done = lab(*on("cpumf", "rates-apart"), AGREEMENT, "--evidence", "ev", status=0)
    report = report_in(tmp_path / "out")
    assert "modelled" in done.stdout
    assert report["machine"]["modelled"] and report["results"][0]["provisional"]
    assert report["profile"]["name"] == "s390x" and report["profile"]["chosen"] != "given"
    assert statuses(pmucheck.report("check", tmp_path / "out/ev")) == {AGREEMENT: "pass"}
    lab(*on("cpumf"), AGREEMENT, "--profile", "generic", status=1)


@guest
@pytest.mark.parametrize("fault, shape", [
    ("member-stuck", "member-stuck"),
    ("member-off=5", "totals-differ"),
    ("member-off=-5", "totals-differ"),
])
def test_a_faulty_member_fails(lab, tmp_path, fault, shape):
    lab(*on("cpumf", fault), AGREEMENT, status=1)
    assert shapes(tmp_path / "out") == {AGREEMENT: shape}


@guest
def test_a_pmu_that_can_hardly_be_judged_is_named_at_the_top(lab, tmp_path):
    done = lab(*on("cpumf", "unauthorised-counters"),
               AGREEMENT, "period.sweep.cycles", "period.sweep.page-faults", status=0)
    alert = report_in(tmp_path / "out")["alert"]
    assert "hardly tested" in alert and "authorise the problem-state counter set" in alert
    assert done.stdout.index("hardly tested") < done.stdout.index("period.sweep.page-faults")


@guest
def test_a_step_with_a_frequency_is_judged_under_a_lowered_limit(lab, tmp_path):
    cases = ["bpf.context.frequency", "frequency.change", "frequency.change.cycles"]
    lab(*on("intel", "rate-limit=1000", kernel="6.12"), *cases, status=0)
    assert statuses(report_in(tmp_path / "out")) == dict.fromkeys(cases, "pass")


@guest
def test_tuning_raises_a_limit_that_throttles_every_batch_and_restores_it(lab, tmp_path):
    lab(*on("cpumf", "rate-limit=1000"), AGREEMENT, status=0)
    report = report_in(tmp_path / "out")
    assert "--tune-system" in report["results"][0]["rerun"]
    assert report["sysctls_after"] == report["machine"]["sysctls"]


@guest
@pytest.mark.parametrize("pmu", ["intel", "amd"])
def test_branch_stacks_hold_beside_an_idle_cpu_and_the_leaks_are_known(lab, tmp_path, pmu):
    lab(*on(pmu, "idle-wipes-lbr", options=["--cpus=2"]), *BRANCHES, *LEAKS, status=0)
    assert statuses(report_in(tmp_path / "out")) == {
        **dict.fromkeys(BRANCHES, "pass"), **dict.fromkeys(LEAKS, "xfail")}


@pytest.mark.parametrize("pmu, fault, case", [
    pytest.param(pmu, fault, case, marks=guest if pmu == in_ci else all_kernels)
    for fault, case, in_ci in [("lbr-dead", "branch.empty.system-wide", "intel"),
                               ("lbr-stale", "branch.order.user", "amd"),
                               ("lbr-lagging", "branch.order.user", ""),
                               ("lbr-unfrozen", "branch.order.both-modes", "intel"),
                               ("lbr-reversed", "branch.order.user", "amd")]
    for pmu in ("intel", "intel-hybrid", "amd")])
def test_a_broken_lbr_fails(lab, tmp_path, pmu, fault, case):
    lab(*on(pmu, fault, kernel="6.12"), case, status=1)
    assert shapes(tmp_path / "out")


@all_kernels
@pytest.mark.parametrize("pmu", ["intel", "amd"])
def test_the_newest_kernel_gives_no_address_away(lab, tmp_path, pmu):
    lab(*on(pmu, kernel="7.3"), *LEAKS, status=0)
    assert statuses(report_in(tmp_path / "out")) == dict.fromkeys(LEAKS, "pass")


@all_kernels
@pytest.mark.parametrize("pmu, kernel, fault, message", [
    # Without BTS, an older Intel driver claims every NMI.
    ("intel", "7.3", "stray-nmi", "NMI received for unknown reason"),
    ("cpumf", "6.1", "samples-lost", "Sample data was lost"),
])
def test_an_alarm_of_the_driver_fails_the_case(lab, tmp_path, pmu, kernel, fault, message):
    lab(*on(pmu, fault, kernel=kernel), AGREEMENT, status=1)
    assert message in report_in(tmp_path / "out")["results"][0]["reason"]


@all_kernels
def test_a_counter_that_the_host_has_taken_is_not_blamed_on_the_guest(lab, tmp_path):
    lab(*on("intel", "dead-counter"), "multiplex.pinned.cycles", "period.sweep.cycles", status=0)
    skipped = next(each for each in report_in(tmp_path / "out")["results"]
                   if each["status"] != "pass")
    assert skipped["id"] == "multiplex.pinned.cycles" and "watchdog" in skipped["remedy"]


@all_kernels
def test_exploring_says_that_it_tried_the_pmu(lab):
    done = lab(*on("intel", kernel="7.3"), "explore", "--seed", "1", "--seconds", "20", status=0)
    assert "No hardware PMU" not in done.stdout


@all_kernels
def test_a_plateau_is_explained_as_throttling(lab, tmp_path):
    lab(*on("intel", "rate-limit=50000", options=["--icount=0"]), "period.sweep.cycles", status=0)
    report = report_in(tmp_path / "out")
    assert report["profile"]["name"] == "x86_64-intel"
    assert "plateau" in report["results"][0]["reason"]
    assert "(throttled)" in report["results"][0]["reason"]
