"""docs/reference/perf-test.md gives each test of perf test cases that exist, or a reason."""

import json
import re

from ..support import ROOT


def test_three_in_four_tests_have_cases_that_exist(pmucheck):
    ids = [case["id"] + "." for case in json.loads(pmucheck("list", "--json", "-").stdout)["cases"]]
    rows = [[cell.strip() for cell in line.split("|")[1:4]]
            for line in (ROOT / "docs/reference/perf-test.md").read_text().splitlines()
            if line.startswith("| `")]
    for test, cases, left_out in rows:
        assert cases != "None" or left_out, test
        for case in re.findall("`(.*?)`", cases):
            assert any(each.startswith(case + ".") for each in ids), case
    assert sum(cases != "None" for _, cases, _ in rows) >= 0.75 * len(rows) > 0
