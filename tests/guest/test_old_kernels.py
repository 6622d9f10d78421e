"""Faults that only a kernel older than CI's guests has."""

import pytest

from ..support.runs import report_in, statuses


@pytest.mark.all_kernels
def test_the_faults_of_5_10_are_known_issues_and_no_errors(lab, tmp_path):
    cases = ["target.mixed-group.software.instructions", "content.sample.physical",
             "period.change.tracepoint"]
    lab("run", "--arch", "aarch64", "--kernel", "5.10", "--out", "out", "--", *cases, status=0)
    assert statuses(report_in(tmp_path / "out")) == dict.fromkeys(cases, "xfail")
