"""Cases whose verdict is certain, and ways to read what a run has left."""

import json
import time

from . import ROOT

LAB = ROOT / "scripts/lab"

PASSING_CASE = {"about": "A test.", "events": "page-faults:u", "period": 10,
                "workload": {"name": "page-faults", "count": 2000}, "check": "sample-count"}
OUTLIER_CASE = {"about": "A test.", "events": "page-faults:u", "frequency": 500,
                "workload": {"name": "page-faults", "count": 2000}, "check": "period-outlier"}


def outlier_profile(largest_share):
    """With a share of 0 OUTLIER_CASE is violated on any kernel, and with 1 it holds."""
    limits = {"largest_share": largest_share, "least_samples": 1}
    rule = {"check": "period-outlier", "set": limits, "basis": "measured", "why": "A test."}
    return {"about": "A test.", "extends": "generic", "rules": [rule]}


def report_in(folder):
    return json.loads((folder / "report.json").read_text())


def statuses(report):
    return {result["id"]: result["status"] for result in report["results"]}


def wait_until(condition, what):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.05)
