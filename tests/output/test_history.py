"""'pmucheck history', on made-up reports. tests/guest has it on real guests."""

import json
import re

import pytest

from pmucheck.models.catalogue import MODELS, ZEN2

from ..support.made_up_reports import HOSTILE, result, save, save_fleet, save_hostile


@pytest.fixture
def nights(tmp_path):
    """Saves a report of one machine for each word, which is the status of its case `a`."""
    def save_nights(words, label="box", kernels=None):
        return [save(tmp_path / f"{label}-{night}.json", [result("a", word), result("b", "pass")],
                     kernels[night] if kernels else f"6.12.{night + 1}", label=label,
                     started=f"2026-01-{night + 1:02}T00:00:00Z")
                for night, word in enumerate(words.split())]
    return save_nights


@pytest.fixture
def history(pmucheck):
    def run(*reports, status):
        return json.loads(pmucheck("history", *reports, "--json", "-", status=status).stdout)
    return run


def findings(history):
    return {kind: count for kind, count in history["summary"].items() if count}


@pytest.mark.parametrize("words, status, found", [
    ("pass pass pass", 0, {}),
    ("xfail xfail xfail", 0, {}),
    ("skip skip pass", 0, {}),
    ("pass fail pass", 0, {"fixed": 1}),
    ("fail fail pass", 0, {"fixed": 1}),
    ("pass fail fail", 1, {"regressions": 1}),
    ("pass pass xfail", 1, {"regressions": 1}),
    ("pass skip fail", 1, {"regressions": 1}),
    ("pass pass skip", 0, {"lost_coverage": 1}),
    ("pass fail error", 1, {"regressions": 1, "lost_coverage": 1}),
    ("pass fail skip", 1, {"regressions": 1, "lost_coverage": 1}),
    ("pass xfail skip skip", 1, {"regressions": 1, "lost_coverage": 1}),
    ("pass fail skip pass", 0, {"fixed": 1}),
    ("fail fail fail", 0, {"never_good": 1}),
])
def test_what_stands_and_what_went_away(history, nights, words, status, found):
    assert findings(history(*nights(words), status=status)) == found


def test_a_regression_outlasts_a_run_without_its_case(history, nights, tmp_path):
    empty = save(tmp_path / "empty.json", [], label="box", started="2026-02-01T00:00:00Z")
    assert findings(history(*nights("pass fail"), empty, status=1))["regressions"] == 1


def test_runs_that_judged_nothing_are_no_clean_history(history, tmp_path):
    assert findings(history(save(tmp_path / "a.json", [result("a", "skip")]), status=4)) == {}


@pytest.mark.parametrize("words", ["pass fail pass", "fail pass"])
def test_what_comes_and_goes_on_one_kernel_is_a_flake(history, nights, words):
    reports = nights(words, kernels=["6.1.1"] * 3)
    assert findings(history(*reports, status=0)) == {"flakes": 1}


@pytest.mark.parametrize("case, fields, kind", [
    ("mine", {"through_perf": True}, "fixed"),
    ("mine", {}, "flakes"),
    ("perf.mine", {"through_perf": False}, "flakes"),
    ("perf.mine", {}, "fixed"),
])
def test_a_new_perf_can_fix_only_a_case_that_goes_through_it(history, tmp_path, case, fields, kind):
    reports = [save(tmp_path / f"{perf}.json", [result(case, status, **fields)],
                    machine={"perf": perf})
               for perf, status in (("6.1", "fail"), ("6.12", "pass"))]
    assert findings(history(*reports, status=0)) == {kind: 1}


@pytest.mark.parametrize("model", [*MODELS.values(), ZEN2], ids=lambda model: model.hardware)
def test_a_modelled_machine_is_bisected_on_its_model(history, tmp_path, model):
    reports = [save(tmp_path / f"{night}.json", [result("a", status)], f"6.12.{night}",
                    {"arch": model.arch, "modelled": model.hardware},
                    started=f"2026-01-0{night}T00:00:00Z")
               for night, status in enumerate(["pass", "fail", "fail"], 1)]
    (regression,) = history(*reports, status=1)["machines"][0]["regressions"]
    assert f"--arch {model.arch} --pmu {model.name} " in regression["bisect"]


def test_a_regression_has_its_machine_its_kernels_and_their_bisection(pmucheck, history, nights):
    reports = nights("pass pass fail fail", "bad") + nights("pass pass pass pass", "good")
    bad, good = history(*reversed(reports), status=1)["machines"]
    (regression,) = bad["regressions"]
    assert (bad["name"], regression["cases"], good["regressions"]) == ("bad", ["a"], [])
    assert regression["last_good"]["kernel"] == "6.12.2"
    assert "bisect a --arch aarch64 --good 6.12.2 --bad 6.12.3" in regression["bisect"]
    assert regression["bisect"] in pmucheck("history", *reports).stdout


def test_a_fleet_has_each_fault_once_and_names_its_silent_machine(history, tmp_path):
    found = history(*save_fleet(tmp_path), status=1)
    assert findings(found) == {"regressions": 1, "flakes": 1}
    bug, flake = found["faults"]
    assert bug["cases"] == ["group.agreement.cycles", "group.throttled.cycles"]
    assert bug["machines"] == [f"lpar-{number}" for number in range(1, 5)]
    assert (bug["shared"], bug["first_bad"]["kernel"]) == (["arch s390x"], "6.12.9")
    assert (flake["list"], flake["machines"]) == ("flakes", ["x86-3"])
    assert [each["name"] for each in found["silent"]] == ["arm-2"]


def test_a_terminals_first_screen_has_the_three_findings_and_no_other(pmucheck, tmp_path):
    lines = pmucheck("history", *save_fleet(tmp_path), status=1).stdout.splitlines()
    grid, rows, detail = (part.splitlines() for part in "\n".join(lines[:24]).split("\n\n"))
    nights = {line.split()[0]: line.split()[1] for line in grid[2:]}
    assert len(nights) == 12
    assert {name: row for name, row in nights.items() if row != "." * 30} == {
        **dict.fromkeys(["lpar-1", "lpar-2", "lpar-3"], "." * 19 + "X" * 11),
        "lpar-4": "." * 21 + "X" * 9, "arm-2": "." * 24 + "-" * 6,
        "x86-3": "." * 10 + "~" + "." * 19}
    assert [re.split("  +", line.strip()) for line in rows[2:]] == [
        ["regression", "group.agreement.cycles, group.throttled.cycles",
         "lpar-1, lpar-2, lpar-3, lpar-4 (arch s390x)", "since 2026-01-20, kernel 6.12.9"],
        ["silent", "arm-2", "no report after 2026-01-24"],
        ["flake", "loss.accounting", "x86-3", "on 2026-01-11, kernel 6.12.8"]]
    assert detail[0].startswith("Regression on lpar-1")
    assert lines[-1].endswith("Other findings: 1 silent machine, 1 flake.")


@pytest.mark.parametrize("broken, faults", [
    ({"one": "a", "two": "b"}, 2), ({"one": "ab", "two": "a"}, 1),
    ({"one": "ab", "two": "a", "three": "b"}, 2), ({"one": "a", "two": "A"}, 2)])
def test_faults_that_differ_stay_apart(history, tmp_path, broken, faults):
    """A capital stands for another shape."""
    reports = []
    for label, cases in broken.items():
        later = [result(case.lower(), "fail", shape=case) for case in cases]
        later += [result(case, "pass") for case in "ab" if case not in cases.lower()]
        reports += [save(tmp_path / f"{label}{night}", results, label=label) for night, results
                    in enumerate([[result("a", "pass"), result("b", "pass")], later])]
    assert history(*reports, status=1)["summary"]["regressions"] == faults


@pytest.mark.parametrize("days, is_silent", [
    ([7, 8, 9], False), ([6, 7, 8], True), ([1], True), ([1, 5], False)])
def test_a_machine_is_silent_after_two_of_its_own_runs(history, nights, tmp_path, days, is_silent):
    own = [save(tmp_path / f"{day}", [result("a", "pass")], label="other",
                started=f"2026-01-{day:02}T00:00:00Z") for day in days]
    assert bool(history(*nights("pass " * 10), *own, status=0)["silent"]) == is_silent


def test_reports_without_label_or_time_go_by_machine_and_by_argument(history, tmp_path):
    good, bad, other = (
        save(tmp_path / f"{name}.json", [result("a", status)], machine={"arch": arch})
        for name, status, arch in [(1, "pass", "s390x"), (2, "fail", "s390x"), (3, "fail", "arm")])
    assert findings(history(good, other, bad, status=1)) == {"regressions": 1, "never_good": 1}
    assert findings(history(bad, good, status=0)) == {"flakes": 1}


@pytest.mark.parametrize("shares, drifts", [
    ([0.1, 0.2, 0.3, 0.45], 1), ([0.01, 0.02, 0.03, 0.04], 0), ([0.4, 0.1, 0.45, 0.2, 0.4], 0)])
def test_a_figure_that_drifts_towards_its_limit(history, tmp_path, shares, drifts):
    reports = [save(tmp_path / f"{night}.json", [result(
        "a", "pass", check="period-outlier", metrics={"largest_share": share},
        limits={"largest_share": {"value": 0.5}})]) for night, share in enumerate(shares)]
    assert history(*reports, status=0)["summary"]["drifts"] == drifts


@pytest.mark.parametrize("text", ["", '{"schema": 1, "results": [', '{"schema": 1}', "[]"])
def test_a_damaged_report_is_named(pmucheck, nights, write, text):
    done = pmucheck("history", *nights("pass pass"), write("damaged.json", text),
                    write("too.json", text), status=2)
    assert "damaged.json" in done.stderr and "too.json" in done.stderr


@pytest.mark.parametrize("first", ["yesterday", "2026-01-01T02:00:00+05:00"])
def test_a_start_is_a_time_and_not_text(history, tmp_path, first):
    history(save(tmp_path / "1", [result("a", "pass")], started=first),
            save(tmp_path / "2", [result("a", "fail")], started="2026-01-01T01:00:00Z"), status=1)


def test_labels_and_reasons_stay_text_on_a_terminal(pmucheck, tmp_path):
    reports = [save_hostile(tmp_path / f"{status}.json", status, label=HOSTILE)
               for status in ("pass", "fail")]
    shown = pmucheck("history", *reports, status=1).stdout
    assert "<script>" in shown and not set(shown) & set("\x1b\x9b\0\r\u2028")


def test_a_live_run_has_its_label(pmucheck, history, tmp_path):
    pmucheck("run", "period.sweep.page-faults", "--label", "rack 4", "--json", tmp_path / "r")
    assert history(tmp_path / "r", status=0)["machines"][0]["name"] == "rack 4"


def test_compare_points_to_history_for_several_machines(pmucheck, nights):
    one, other = nights("pass pass", "one"), nights("pass", "other")
    assert "pmucheck history" in pmucheck("compare", one[0], other[0]).stdout
    assert "pmucheck history" not in pmucheck("compare", *one).stdout
