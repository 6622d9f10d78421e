"""pmucheck compare, and run --baseline."""

import json
import re

import pytest

from ..support.made_up_reports import result, save, save_hostile

KINDS = ("regressions", "lost_coverage", "fixes", "new", "restated")
STEADY = result("steady", "pass")
EXACT_CASE = "period.sweep.page-faults"


@pytest.fixture
def compare(pmucheck, tmp_path):
    """Compares one report for each list of results, and gives the JSON."""

    def run(*sides, status, **last_fields):
        paths = [
            save(tmp_path / f"{n}.json", side, f"6.{n}", **(last_fields if n == len(sides) else {}))
            for n, side in enumerate(sides, 1)
        ]
        return json.loads(pmucheck("compare", *paths, "--json", "-", status=status).stdout)

    return run


def changes(step):
    return {change["id"]: kind for kind in KINDS for change in step[kind]}


def side(state):
    if state == "absent":
        return [STEADY]
    status, fields = {
        "other-shape": ("fail", {"shape": "other"}),
        "other-known-shape": ("xfail", {"shape": "other"}),
        "shapeless": ("fail", {"shape": ""}),
        "required": ("fail", {"shape": "", "reason": "required, but not judged: no PMU"}),
    }.get(state, (state, {}))
    return [STEADY, result("case", status, **fields)]


@pytest.mark.parametrize(
    "before, after, kind",
    [(same, same, None) for same in ("pass", "fail", "xfail", "skip", "error", "required")]
    + [("pass", after, "regressions") for after in ("fail", "xfail", "shapeless")]
    + [("xfail", after, "regressions") for after in ("other-shape", "shapeless")]
    + [("fail", "other-known-shape", "regressions")]
    + [
        (before, after, "lost_coverage")
        for before in ("pass", "fail", "xfail")
        for after in ("skip", "error", "absent", "required")
    ]
    + [("fail", "pass", "fixes"), ("xfail", "pass", "fixes")]
    + [("absent", "pass", "new"), ("absent", "fail", "new"), ("required", "pass", "new")]
    + [("xfail", "fail", "restated")]
    + [("skip", "error", "restated"), ("skip", "absent", "restated")],
)
def test_each_change_of_verdict(compare, before, after, kind):
    worse = kind in ("regressions", "lost_coverage")
    found = compare(side(before), side(after), status=int(worse))
    assert changes(found["steps"][0]) == ({"case": kind} if kind else {})
    assert found["worse"] == worse


def test_a_shape_of_any_earlier_trial_is_not_new(compare):
    trials = [{"outcome": "violated", "shape": shape} for shape in ("usual", "other")]
    before = [STEADY, result("case", "fail", trials=trials)]
    assert changes(compare(before, side("other-shape"), status=0)["steps"][0]) == {}


def test_a_run_cut_short_is_lost_coverage(compare):
    found = compare([STEADY], [STEADY], status=1, complete=False)
    assert changes(found["steps"][0]) == {"harness.incomplete": "lost_coverage"}


def measured(values):
    trials = [{"outcome": "holds", "metrics": {"ratio": v, "undeclared": v}} for v in values]
    return [result("case", "pass", trials=trials, least_effects={"ratio": 5})]


@pytest.mark.parametrize(
    "after, moved",
    [
        ([110, 111, 112, 113, 114], True),
        ([90, 91, 92, 93, 94], True),
        ([110, 111, 112, 113], False),  # too few trials
        ([104.1, 104.2, 104.3, 104.4, 104.5], False),  # under the least effect
        ([90, 111, 112, 113, 114], False),  # within the noise
        ([90] + [112] * 19, True),  # with many trials, one stray hides nothing
    ],
)
def test_a_metric_moves_only_on_enough_evidence(compare, after, moved):
    found = compare(measured([100, 101, 102, 103, 104]), measured(after), status=0)
    median = sorted(after)[len(after) // 2]
    move = {"id": "case", "metric": "ratio", "before": 102, "after": median, "least_effect": 5}
    assert found["steps"][0]["moved_metrics"] == ([move] if moved else [])


@pytest.mark.parametrize(
    "fields, what, comparable",
    [
        ({"machine": {"cpu_model": "Z"}}, "CPU", False),
        ({"machine": {"arch": "s390x"}}, "architecture", False),
        ({"profile": {"name": "tight"}}, "profile", False),
        ({"machine": {"sysctls": {"nmi_watchdog": "1"}}}, "sysctl nmi_watchdog", True),
        ({"version": "9.0"}, "harness version", True),
    ],
)
def test_what_else_differs(compare, fields, what, comparable):
    (step,) = compare([STEADY], [STEADY], status=0, **fields)["steps"]
    assert [difference["what"] for difference in step["differences"]] == [what]
    assert step["comparable"] == comparable == (not step["warnings"])


def test_a_limit_changed_under_the_same_profile(compare):
    sides = ([result("case", "pass", limits={"slack": {"value": v}})] for v in (1, None))
    (step,) = compare(*sides, status=0)["steps"]
    assert step["differences"] == [
        {"what": "limit slack of sample-count", "before": "1", "after": "none"}
    ]
    assert not step["comparable"]


def test_runs_that_judged_nothing_are_not_comparable(compare):
    (step,) = compare([result("a", "skip")], [result("a", "skip")], status=4)["steps"]
    assert step["warnings"] == ["no case was judged in both"]


@pytest.mark.parametrize("before, after, status", [
    ("skip", ["skip"], 4), ("skip", ["error"], 4), ("skip", [], 4), ("pass", ["skip"], 1)])
def test_a_last_report_that_judged_nothing_is_no_success(compare, before, after, status):
    found = compare([result("a", before)], [result("a", each) for each in after], status=status)
    assert found["worse"] == (status == 1)


def test_too_many_reports_are_sent_to_history(pmucheck, tmp_path):
    report = save(tmp_path / "a.json", [STEADY])
    pmucheck("compare", *[report] * 32, status=0)
    assert "pmucheck history" in pmucheck("compare", *[report] * 33, status=2).stderr


def test_many_reports_say_which_kernel_brought_it(compare):
    states = ["pass", "pass", "skip", "fail", "pass"]
    found = compare(*map(side, states), status=1)
    assert found["matrix"] == {"steady": ["pass"] * 5, "case": states}
    kinds = [changes(step).get("case") for step in found["steps"]]
    assert kinds == [None, "lost_coverage", "regressions", "fixes"]
    assert found["steps"][2]["regressions"][0]["since"] == 1


def test_the_text_has_the_matrix_and_the_reasons(pmucheck, tmp_path):
    paths = [
        save(tmp_path / f"{kernel}.json", side(state), f"{kernel}+deb13-arm64")
        for kernel, state in (("6.1", "pass"), ("6.2", "pass"), ("6.3", "xfail"))
    ]
    lines = [re.sub(" +", " ", line) for line in pmucheck("compare", *paths).stdout.splitlines()]
    assert {" Case 6.1 6.2 6.3", " case pass pass xfail (regressed)"} <= set(lines)
    assert lines[lines.index("Regressed, from 6.2 to 6.3:") + 2] == (
        " case pass xfail the reason of case"
    )
    assert lines[-1] == "Worse: 1 regressed."


def test_hostile_text_cannot_steer_the_terminal(pmucheck, tmp_path):
    reports = [save_hostile(tmp_path / f"{s}.json", s) for s in ("pass", "fail", "xfail")]
    text = pmucheck("compare", *reports, status=1).stdout
    assert "\\x1b[2J" in text and not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f]|\nok 99", text)


def test_one_report_is_bad_usage(pmucheck, tmp_path):
    done = pmucheck("compare", save(tmp_path / "r.json", [STEADY]), status=2)
    assert "two or more reports" in done.stderr


@pytest.fixture
def live(pmucheck, tmp_path):
    """Runs a case that is exact wherever it can run, and gives the report's path."""

    def run(name, *flags, status):
        path = tmp_path / name
        if pmucheck("run", EXACT_CASE).returncode == 4:
            pytest.skip("this machine cannot sample page faults")
        pmucheck("run", EXACT_CASE, "--json", str(path), *flags, status=status)
        return path

    return run


def test_two_runs_of_one_kernel_show_no_change(pmucheck, live):
    paths = [str(live(name, "--trials", "5", status=0)) for name in ("a.json", "b.json")]
    assert pmucheck("compare", *paths, status=0).stdout.endswith("\nNo change.\n")


def test_a_baseline_names_what_the_run_left_out(live, tmp_path):
    baseline = save(tmp_path / "old.json", [result(EXACT_CASE, "fail"), result("gone", "pass")])
    report = json.loads(live("new.json", "--baseline", baseline, status=0).read_text())
    assert report["results"][0]["status"] == "pass"
    assert any(warning.endswith("the baseline judged: gone") for warning in report["warnings"])
