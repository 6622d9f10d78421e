"""The HTML report, as Chromium understands it."""

import re
import subprocess
from html import escape
from xml.etree import ElementTree

import pytest

from ..support.made_up_reports import (HOSTILE, STATUSES, result, save, save_each_status,
                                       save_fleet, save_hostile)

TAGS = set(
    "main h1 h2 h4 p div span strong a table caption thead tbody tr th td details summary dl dt dd "
    "figure figcaption svg polyline circle rect text title".split()
)


def main_of(html):
    return ElementTree.fromstring(html[html.index("<main>"):html.rindex("</main>")] + "</main>")


def document_of(page):
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    done = subprocess.run(
        ["chromium", *flags, "--host-resolver-rules=MAP * ~NOTFOUND", "--enable-logging=stderr"]
        + [f"--user-data-dir={page.parent}/profile", "--dump-dom", page.as_uri()],
        capture_output=True,
        text=True,
        timeout=120,
        check=True,
    )
    # It would complain here of a resource that the page's policy blocks, or of broken SVG.
    assert ":CONSOLE" not in done.stderr
    return done.stdout


@pytest.fixture
def browse(pmucheck, tmp_path):
    """Runs a command with --html, and gives the <main> of Chromium's document."""

    def run(*command):
        page = tmp_path / "page.html"
        pmucheck(*command, "--html", str(page))
        document = document_of(page)
        assert not re.search(r"<(script|link|img)|url\(|@import", document)
        main = main_of(document)
        assert {element.tag for element in main.iter()} <= TAGS
        return main

    return run


@pytest.fixture
def plotted(pmucheck, tmp_path):
    """Gives the figures of a result with these fields."""

    def run(**fields):
        path = save(tmp_path / "r.json", [result("case", "fail", **fields)])
        html = pmucheck("report", path, "--html", "-", status=0).stdout
        assert not re.search(r"\b(nan|inf)\b", html)
        return main_of(html).findall(".//figure")

    return run


def rows_of(main, caption):
    table = main.find(f".//table[caption='{caption}']")
    return [["".join(cell.itertext()) for cell in row] for row in table.iter("tr")]


def circles(figure):
    return [(float(c.get("cx")), float(c.get("cy"))) for c in figure.iter("circle")]


def expected_line(figure):
    points = figure.find(".//polyline[@class='expected']").get("points")
    return [tuple(map(float, point.split(","))) for point in points.split()]


def test_a_run_has_every_status_in_words(browse, tmp_path):
    main = browse("report", save_each_status(tmp_path / "r.json"))
    for status in STATUSES:
        card = main.find(f".//div[@id='case.{status}']")
        assert card.findtext(".//h4/span") == status
        assert card.findtext(".//p") == f"the reason of case.{status}"
        assert main.find(f".//a[@href='#case.{status}']") is not None
    unfolded = {case.findtext("summary") for case in main.findall("details[@open]")}
    assert unfolded == {"case.fail", "case.xfail", "case.error"}


def test_a_comparison_has_the_matrix_and_both_sides(browse, tmp_path):
    limits = {"slack": {"value": 3, "basis": "measured", "why": "Skid.", "from": "a.yaml:4"}}
    old = save(tmp_path / "a.json", [result("a", "pass"), result("b", "fail")], "6.1")
    new = save(tmp_path / "b.json", [result("a", "xfail", limits=limits)], "6.2")
    main = browse("compare", old, new)
    assert main.findtext("p") == "Worse: 1 regressed, 1 lost."
    assert rows_of(main, "Cases by kernel") == [
        ["Case", "6.1", "6.2"],
        ["a", "pass", "xfail regressed"],
        ["b", "fail", "absent lost"],
    ]
    case = main.find(".//div[@id='a']")
    assert ["".join(h.itertext()) for h in case.iter("h4")] == ["pass 6.1", "xfail 6.2"]
    assert rows_of(case, "Limits")[1] == ["slack", "3", "measured", "Skid. (a.yaml:4)"]


def test_a_sweep_says_where_its_samples_went(pmucheck, tmp_path):
    periods = [{"period": 1000, "expected": 120, "observed": 51, "throttled": 69}]
    path = save(tmp_path / "r.json", [result("case", "pass", metrics={"periods": periods})])
    main = main_of(pmucheck("report", path, "--html", "-", status=0).stdout)
    row = dict(zip(*rows_of(main, "Samples at each period")))
    assert (row["period"], row["observed"], row["throttled"]) == ("1,000", "51", "69")


def test_hostile_text_stays_text(browse, tmp_path):
    reports = [save_hostile(tmp_path / f"{s}.json", s) for s in ("pass", "fail")]
    for main in (browse("report", reports[1]), browse("compare", *reports)):
        reason = main.findtext(".//div[@id='case.one']//p")
        assert reason.startswith("<script>alert(1)</script><img src=x>]]>&amp;\"'")
        assert len(list(main.iter("main"))) == 1


def test_a_history_leads_with_what_needs_action_and_keeps_text_as_text(browse, tmp_path):
    reports = [save_hostile(tmp_path / f"{s}.json", s, label=HOSTILE) for s in ("pass", "fail")]
    for night, share in enumerate((0.1, 0.3, 0.45)):
        reports.append(save(tmp_path / f"{night}.json", [result(
            "a", "pass", check="period-outlier", metrics={"largest_share": share},
            limits={"largest_share": {"value": 0.5}})], label="drifter"))
    main = browse("history", *reports)
    assert main.findtext("p").startswith("1 regression stands, in 5 runs of 2 machines.")
    first, second = [each.text for each in main.iter("caption")][:2]
    assert first == "Findings" and second.startswith("Regression on <script>alert(1)</script>")
    assert rows_of(main, "Drifting towards a limit")[1][:2] == ["drifter", "a"]
    heights = [y for _, y in sorted(circles(main.find(".//figure")))]
    assert heights[0] > heights[1] > heights[2]  # y grows downwards
    assert len(list(main.iter("main"))) == 1


def test_a_fleets_page_leads_with_its_grid_and_one_row_for_each_finding(browse, tmp_path):
    main = browse("history", *save_fleet(tmp_path))
    assert main.findtext("p") == ("1 regression stands, in 354 runs of 12 machines. "
                                  "Other findings: 1 silent machine, 1 flake.")
    grid, findings = list(main.iter("table"))[:2]
    assert [len(row.find("td[@class='nights']")) for row in grid.find("tbody")] == [30] * 12
    assert len(grid.findall(".//span[@class='stands']")) == 3 * 11 + 9
    assert [row[2].text for row in findings.find("tbody")] == [
        "lpar-1, lpar-2, lpar-3, lpar-4 (arch s390x)", "arm-2", "x86-3"]


def test_a_laptops_first_screen_has_the_three_findings_and_no_other(pmucheck, write, tmp_path):
    page = pmucheck("history", *save_fleet(tmp_path), "--html", "-", status=1).stdout
    # The page may run no script, so a page around it reads what is in view.
    screen = write("screen.html", f"""
        <iframe width="1366" height="768" srcdoc="{escape(page)}"></iframe><main></main>
        <script>onload = () => {{
          for (const each of frames[0].document.querySelectorAll("caption, tbody tr")) {{
            const box = each.getBoundingClientRect();
            if (box.bottom > 768 || box.right > 1366) continue;
            const line = document.createElement(each.cells ? "p" : "h2");
            line.textContent = (each.cells ? each.cells[0] : each).textContent;
            document.querySelector("main").append(line);
          }}
        }}</script>""")
    in_view = [each.text for each in main_of(document_of(screen))]
    assert in_view[0].startswith("Nights")
    assert in_view[13:17] == ["Findings", "regression", "silent", "flake"]
    assert all(re.match(r"Regression on lpar-1|group\.", text) for text in in_view[17:])


def test_a_recording_has_its_account_and_its_throttles_over_time(browse, pmucheck):
    main = browse("check", pmucheck.source / "fixtures/recordings/arm64-6.12-group-throttled.data")
    assert dict(zip(*rows_of(main, "Accounts")))["Samples"] == "113"
    captions = [each.text.split(" over time")[0] for each in main.iter("figcaption")]
    assert captions[:2] == ["Samples", "Throttles"]


def test_a_plateau_leaves_the_expected_line(plotted):
    rows = [(10_000, 12, 12), (3000, 40, 40), (1000, 120, 51), (500, 240, 51)]
    periods = [{"period": p, "expected": e, "observed": o} for p, e, o in reversed(rows)]
    (figure,) = plotted(metrics={"periods": periods + [{"period": 1, "refused": "EINVAL"}]})
    seen, due = circles(figure), expected_line(figure)
    assert seen[2:] == due[2:]
    assert seen[0][1] == seen[1][1] > due[1][1] > due[0][1]  # y grows downwards


def test_a_member_that_runs_ahead_lies_above_the_line(plotted):
    series = {"x": "leader", "y": "member", "points": [[0, 0], [50, 400], [100, 800]]}
    (figure,) = plotted(series=series)
    (start, _, end), (origin, due) = circles(figure), expected_line(figure)
    assert start == origin and end[0] == due[0]
    assert (start[1] - end[1]) / (origin[1] - due[1]) == pytest.approx(8, rel=0.01)


def test_an_outlier_leaves_room_for_the_other_periods(plotted):
    points = [[10**15, 1], [10**15 + 10**6, 10**5], [10**15 + 2 * 10**6, 10**14]]
    (figure,) = plotted(series={"x": "time", "y": "period", "points": points})
    xs, ys = zip(*circles(figure))
    assert figure.findtext("figcaption") == "Period over time"
    assert xs[1] - xs[0] > 100 and ys[0] - ys[1] > 40 and ys[1] - ys[2] > 40 and ys[2] > 0


def test_empty_stacks_set_the_idle_task_apart(plotted):
    by_pid = {"0": 136, **{str(pid): 1 for pid in range(100, 130)}, "7": 34}
    (figure,) = plotted(metrics={"empty_by_pid": by_pid})
    labels, bars = [text.text for text in figure.iter("text")], list(figure.iter("rect"))
    assert labels[:4] == ["idle, not counted", "136", "pid 7", "34"]
    assert labels[-2:] == ["22 other tasks", "22"]
    assert [bar.get("class") for bar in bars[:2]] == ["hollow", "solid"]
    assert float(bars[0].get("width")) == 4 * float(bars[1].get("width"))


@pytest.mark.parametrize("junk", [None, "x", -1, 1e308, [], {}, [[]], [["a", -1]], [{"period": 1}]])
def test_junk_in_the_metrics_draws_nothing(plotted, junk):
    fields = {"metrics": {"periods": junk, "empty_by_pid": junk}, "series": {"points": junk}}
    assert plotted(**fields) == []


@pytest.mark.parametrize("point", [[0, 0], [1, 1], [2**64 - 1, 2**64 - 1]])
@pytest.mark.parametrize("axes", [("time", "period"), ("leader", "member")])
def test_a_single_point_lies_within_the_picture(plotted, axes, point):
    (figure,) = plotted(series={"x": axes[0], "y": axes[1], "points": [point]})
    _, _, width, height = map(float, figure.find("svg").get("viewBox").split())
    ((x, y),) = circles(figure)
    assert 0 < x < width and 0 < y < height
