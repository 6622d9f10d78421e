"""The rules of a score and of coverage. Nothing here boots a guest."""

import json

import pytest

from pmucheck.base.errors import KernelError, UsageError
from pmucheck.score import coverage
from pmucheck.score.arguments import globs_and_options
from pmucheck.score.catching import (CAUGHT, MISSED, NEVER_REACHED, STOPS_BOOT, WRONG_LAYER,
                                     Baseline, Outcome, explored, outcome, plan)
from pmucheck.score.machines import UPSTREAM_AREA, Machine, is_in_a_driver, machine_for
from pmucheck.score.selection import matching, sample
from pmucheck.score.sheet import Sheet, load, resumed, table
from pmucheck.score.total import save_total
from pmucheck.score.upstream import Patch, apart_line, drawn_patches
from pmucheck.testkernel.faults import Fault, planted_faults
from pmucheck.testkernel.hits import Hits, parse_hits
from pmucheck.testkernel.perf import perf_faults

FAULT, OTHER = Fault("a-fault", "It shows.", (), "area"), Fault("other", "So too.", (), "area")
SUBJECT = {"arch": "aarch64", "pmucheck": "1", "kernel": "2"}


def baseline(reaching, count=1, **statuses):
    statuses = {"a": "pass", "b": "pass", "c": "pass", **statuses}
    alarms = {case: "why" for case, status in statuses.items() if status == "fail"}
    return Baseline(statuses, alarms, {"a_fault": Hits(count, reaching and list(reaching))})


class Guests:
    """Gives each case its status under the fault. After an `error` pmucheck is dead."""

    def __init__(self, **statuses):
        self.statuses, self.ran = statuses, []

    def __call__(self, fault, cpus, cases, number):
        for case in cases:
            self.ran.append(case)
            yield {"id": case, "status": self.statuses.get(case, "pass"), "reason": "why"}
            if self.statuses.get(case) == "error":
                return


def scored(baselines, guests):
    return outcome(FAULT, baselines, plan(FAULT, baselines), guests)


def test_the_first_fail_is_the_catch_and_ends_the_guest():
    guests = Guests(b="fail", c="fail")
    assert scored({1: baseline("abc")}, guests) == Outcome(CAUGHT, "b", 1, "why")
    assert guests.ran == ["a", "b"]


@pytest.mark.parametrize("status", ["skip", "error", "xfail"])
def test_nothing_but_a_fail_is_a_catch(status):
    guests = Guests(a=status)
    assert scored({1: baseline("abc")}, guests) == Outcome(MISSED, blunted={"a": status})
    assert guests.ran == ["a", "b", "c"]


def test_a_false_alarm_on_any_number_of_cpus_catches_nothing():
    baselines = {1: baseline("ab"), 2: baseline("ab", a="fail")}
    assert scored(baselines, Guests(a="fail")).status == MISSED


@pytest.mark.parametrize("found, status", [
    ({"explore.new": "fail"}, CAUGHT), ({"explore.old": "fail"}, MISSED),
    ({"explore.once": "skip", "explore.new.known": "xfail", "explore.x.error": "error"}, MISSED)])
def test_exploring_catches_only_by_a_finding_that_a_sound_kernel_has_not(found, status):
    def guest(*_):
        yield from ({"id": id, "status": each, "reason": "why"} for id, each in found.items())

    assert explored(FAULT, {1: baseline([], **{"explore.old": "fail"})}, guest).status == status


def test_the_catches_of_the_suite_are_not_carried_over_to_exploring():
    earlier = Sheet(SUBJECT)
    earlier.add(FAULT, Outcome(CAUGHT, "a", 1))
    assert not resumed(earlier, {**SUBJECT, "command": "explore"}, True)[0].faults


def test_a_fault_that_no_case_reaches_costs_no_boot():
    guests = Guests(a="fail")
    assert scored({1: baseline([], count=0)}, guests).status == NEVER_REACHED
    assert not guests.ran


def test_a_fault_that_stops_the_boot_is_set_apart():
    def dead(*_):
        raise KernelError("it did not boot")
        yield

    assert scored({1: baseline([])}, dead).status == STOPS_BOOT


def test_two_cpus_run_what_one_could_not_judge():
    baselines = {1: baseline("ab", b="skip"), 2: baseline("abc")}
    assert plan(FAULT, baselines) == [(1, ["a", "b"]), (2, ["b", "c"])]
    assert plan(Fault("a-fault", "", (), cpus=2), baselines) == [(2, ["a", "b", "c"])]
    assert plan(FAULT, baselines, whole=True) == [(1, ["a", "b", "c"]), (2, ["a", "b", "c"])]


def test_the_last_catch_goes_first_while_its_case_exists():
    assert plan(FAULT, {1: baseline("abc")}, (1, "c")) == [(1, ["c"]), (1, ["a", "b"])]
    assert plan(FAULT, {1: baseline("ab")}, (1, "gone")) == [(1, ["a", "b"])]


@pytest.mark.parametrize("unsure", [baseline(None), Baseline(dict.fromkeys("abc", "pass"))])
def test_without_dated_hits_every_case_runs(unsure):
    assert plan(FAULT, {1: unsure}) == [(1, ["a", "b", "c"])]


def test_hits_are_dated_by_the_lines_of_the_journal():
    events = [{"event": "start"}]
    for case in "abc":
        events += [{"event": "case", "id": case}, {"event": "result"}]
    rows = "early 2 0-2\ninside 9 3,7\nbetween 1 4\nnever 0 \n"
    assert parse_hits("8 lines, of which 64 fit\n" + rows, events) == {
        "early": Hits(2, []), "inside": Hits(9, ["a", "c"]), "between": Hits(1, ["a", "b"]),
        "never": Hits(0, [])}
    for head in ("9 lines, of which 64 fit\n", "8 lines, of which 8 fit\n"):
        assert parse_hits(head + rows, events)["inside"] == Hits(9, None)


@pytest.fixture
def earlier(tmp_path):
    sheet = Sheet(SUBJECT, {1: baseline("ab")})
    sheet.add(FAULT, Outcome(CAUGHT, "a", 1, "why"))
    sheet.add(OTHER, Outcome(MISSED, blunted={"b": "skip"}))
    sheet.save(tmp_path, [FAULT, OTHER])
    assert load(tmp_path) == sheet
    return sheet


def test_the_same_subject_resumes(earlier):
    assert resumed(earlier, SUBJECT, only_missed=False)[0] == earlier
    again, _ = resumed(earlier, SUBJECT, only_missed=True)
    assert list(again.faults) == ["a-fault"] and again.baselines == earlier.baselines


@pytest.mark.parametrize("key", ["pmucheck", "kernel"])
def test_another_program_or_kernel_starts_afresh_and_says_so(earlier, key):
    sheet, note = resumed(earlier, {**SUBJECT, key: "new"}, only_missed=False)
    assert not sheet.faults and not sheet.baselines and key in note


def test_a_catch_that_is_carried_over_is_marked_and_needs_its_case(earlier):
    sheet, _ = resumed(earlier, {**SUBJECT, "pmucheck": "new"}, only_missed=True)
    assert not sheet.baselines
    sheet.baselines = {1: baseline("a")}
    sheet.drop_stale_catches()
    assert "1 of them carried over" in table(sheet, [FAULT])
    sheet.baselines = {1: baseline("a", a="fail")}
    sheet.drop_stale_catches()
    assert not sheet.faults


def test_the_table_tells_catches_misses_and_false_alarms(earlier):
    earlier.baselines[2] = baseline("a", c="fail")
    assert table(earlier, [FAULT, OTHER]).splitlines() == [
        "Caught:", "  a-fault  a", "Missed, though reached:", "  other    So too.",
        "           b (skip)", "False alarms:", "  c on 2 CPU: why",
        "Caught 1 of 2 (50.0%); false alarms: 1"]


def test_a_damaged_score_is_not_overwritten(tmp_path):
    (tmp_path / "score.json").write_text("[]")
    with pytest.raises(UsageError, match="is no score"):
        load(tmp_path)


def test_faults_are_chosen_by_name_area_and_seed():
    faults = planted_faults()
    assert matching([FAULT, OTHER], ["a-*"]) == [FAULT]
    assert matching([FAULT, OTHER], ["area"]) == [FAULT, OTHER]
    assert sample(faults, 5, 1) == sample(faults, 5, 1) != sample(faults, 5, 2)
    assert len(sample(faults, 5, 1)) == 5


def test_cases_are_told_from_options():
    assert globs_and_options(["a.*", "--trials=2", "--long", "b.c", "--profile", "x.y"]) == (
        ["a.*", "b.c"], ["--trials", "2", "--long", "--profile", "x.y"])


@pytest.mark.parametrize("words, remedy", [
    (["--only", "nothing*"], "no fault matches"),
    (["--arch", "ppc64le"], "no test kernel"),
    (["--least", "101"], "from 0 to 100"),
    (["--quick", "--mutations", "3"], "drop --mutations"),
    (["--", "--require", "a.*"], "let a skip pass for a catch"),
    (["--", "probe"], "drop 'probe'"),
])
def test_bad_usage_is_refused_before_anything_is_built(lab, words, remedy):
    assert remedy in lab("score", "--out", "out", *words, status=2).stderr


def test_each_driver_has_its_faults_and_each_is_scored_on_its_own_pmu():
    machines = {area: [machine_for(each).name for each in planted_faults() if each.area == area]
                for area in {each.area for each in planted_faults() if is_in_a_driver(each)}}
    assert len(machines) >= 9
    assert all(len(each) >= 25 for each in machines.values())
    assert set(machines["amd"]) == {"x86_64-amd"}
    assert set(machines["pebs-lbr"]) == {"x86_64-intel"}
    assert set(machines["cpumf"]) == {"s390x-cpumf"}
    assert set(machines["arm-pmuv3"]) == {"aarch64"}


def test_a_fault_of_another_vendors_driver_cannot_show():
    ibs = next(each for each in planted_faults() if each.name == "ibs-stop-loses-count")
    assert Machine("x86_64", "amd").can_show(ibs) and not Machine("x86_64").can_show(ibs)


def test_each_upstream_patch_has_a_fault_or_the_reason_why_not():
    patches, faults = drawn_patches(), planted_faults()
    put_back = {each.fault for each in patches} - {""}
    assert len(put_back) >= 50 and put_back <= {each.name for each in faults}
    assert {each.name for each in faults if each.area == UPSTREAM_AREA} <= put_back
    assert f"{len(patches) - len(put_back)} of {len(patches)} patches" in apart_line(patches)


def test_a_total_adds_up_the_machines_and_names_each_faults_fix(tmp_path):
    sheets = [Sheet(SUBJECT, {1: baseline("a")}), Sheet(SUBJECT, {1: baseline("a", b="fail")})]
    sheets[0].add(FAULT, Outcome(CAUGHT, "a", 1))
    sheets[1].add(OTHER, Outcome(MISSED))
    summary = save_total(tmp_path, {"one": (sheets[0], [FAULT]), "two": (sheets[1], [OTHER])},
                         [Patch("Fix it", "6.12.1", "other"), Patch("Else", "6.1.1", apart="leak")])
    assert (summary["caught"], summary["percent"], summary["false_alarms"]) == (1, 50, 1)
    total = json.loads((tmp_path / "score.json").read_text())
    assert total["faults"]["other"].items() >= {"subject": "Fix it", "machine": "two"}.items()
    assert [each["subject"] for each in total["apart"]] == ["Else"]


def test_coverage_counts_each_line_of_the_file_once():
    def line(number, count):
        return {"line_number": number, "count": count}

    text = "int f(void)\n{\n}\nint rb_aux_x(void)\n{\n}\n"
    lines = coverage.lines_of("events/core.c", text, {"files": [
        {"file": "include/a.h", "lines": [line(2, 0)]},
        {"file": "../kernel/events/core.c",
         "lines": [line(1, 0), line(1, 3), line(3, 0), line(4, 0)]}]})
    summary = coverage.summary(lines)
    assert (summary["run"], summary["lines"], summary["without_aux"]["percent"]) == (1, 3, 50)
    assert summary["functions"][0] == {"name": "f", "unrun": 1, "lines": 2}
    assert coverage.annotated("a\nb\nc\n", lines).split() == [
        "3:", "1:a", "-:", "2:b", "#####:", "3:c"]


@pytest.mark.parametrize("model, percent", [("intel", 100), ("intel-hybrid", 50)])
def test_coverage_leaves_out_only_the_functions_of_other_hardware(model, percent):
    lines = {1: coverage.Line("intel_pmu_handle_irq", 1), 2: coverage.Line("adl_hw_config", 0),
             3: coverage.Line("intel_pmu_drain_pebs_nhm", 0)}
    summary = coverage.summary(lines, coverage.functions_of_other_hardware(model))
    assert (summary["lines"], summary["applying"]["percent"]) == (3, percent)


@pytest.mark.parametrize("area_layer, said, status", [
    ("kernel", "kernel", CAUGHT), ("kernel", "perf", WRONG_LAYER), ("perf", "perf", CAUGHT),
    ("perf", "kernel", WRONG_LAYER)])
def test_a_catch_counts_only_in_the_faults_own_layer(area_layer, said, status):
    fault = next(each for each in [*planted_faults(), *perf_faults()] if each.layer == area_layer)

    def boot(fault, cpus, cases, number):
        yield {"id": "a", "status": "fail", "reason": "why", "layer": said}

    assert outcome(fault, {1: baseline("a")}, [(1, ["a"])], boot).status == status
