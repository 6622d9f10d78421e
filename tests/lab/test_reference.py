"""The reference reports keep what `compare` reads, and no more."""

import json
from pathlib import Path

import pytest

from pmucheck.job.reference import reference_text

REFERENCES = sorted((Path(__file__).resolve().parents[2] / "reports/reference").glob("*.json"))


def test_a_report_and_its_reference_have_the_same_verdicts(pmucheck, write):
    report = pmucheck.report("run", "loss.*.page-faults", "errno.attr", "branch.empty.any")
    slim = json.loads(reference_text(report))
    assert [(each["id"], each["status"]) for each in slim["results"]] == [
        (each["id"], each["status"]) for each in report["results"]]
    done = pmucheck("compare", write("a.json", json.dumps(slim)),
                    write("b.json", json.dumps(report)))
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("path", REFERENCES, ids=lambda path: path.stem)
def test_each_has_a_line_for_a_verdict_and_no_failure(path):
    report = json.loads(path.read_text())
    assert len(path.read_text().splitlines()) < len(report["results"]) + 20
    assert (report["summary"]["fail"], report["summary"]["error"]) == (0, 0)
