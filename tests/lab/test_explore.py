"""What guards a machine from `explore`, and what is kept when it hangs one."""

import json

from pmucheck.base.errors import Stopped
from pmucheck.job.run import Run
from pmucheck.job.target import Target


def test_it_runs_only_on_a_machine_that_is_said_to_be_disposable(pmucheck, tmp_path):
    assert "add --disposable" in pmucheck("explore", status=2, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


def test_the_scenario_that_was_running_outlives_a_hang(tmp_path):
    class Hanging(Target):
        def launcher(self, out):
            return ["lab", "run", "--"]

        def execute(self, job, log, timeout):
            yield {"event": "start", "report": {"summary": {"fail": 0}}, "planned": []}
            for text in ("earlier", "last"):
                yield {"event": "case", "id": "explore.running", "check": "known-work",
                       "file": "findings/explore.running.yaml", "text": text}
            raise Stopped("hang", "the guest made no progress")

    (result,) = Run(Hanging(), ["explore"], tmp_path).results()
    assert (result["status"], result["shape"]) == ("fail", "hang")
    assert (tmp_path / "findings/explore.running.yaml").read_text() == "last"
    assert json.loads((tmp_path / "report.json").read_text())["running"] == "explore.running"
