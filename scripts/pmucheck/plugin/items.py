"""pytest's view of a target and its cases."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from ..base.errors import LabError
from ..base.host import printable
from ..job.journal import Json
from ..job.run import Run
from ..job.target import Target
from ..targets.local import Local
from .batch import Batch

# A case with a result for each core PMU gets the status that comes first here.
PRECEDENCE = ("fail", "error", "xfail", "pass", "skip")


@dataclass(frozen=True)
class Plan:
    """What every target runs."""

    cases: Mapping[str, str]  # this machine's ids, each with the id that lacks a core PMU's name
    args: Sequence[str]
    out: Path
    timeout: float


def ticket_of(result: Json) -> str:
    return str((result.get("known_issue") or {}).get("ticket", ""))


def one_line(result: Json) -> str:
    remedy = f" ({result['remedy']})" if result.get("remedy") else ""
    ticket = f" [{ticket_of(result)}]" if ticket_of(result) else ""
    return printable(result["reason"] + remedy + ticket)


def in_full(result: Json, out: Path) -> str:
    lines = [one_line(result), ""]
    lines += [f"  {name} = {json.dumps(value)}" for name, value in result["metrics"].items()]
    for name, limit in result["limits"].items():
        lines.append(f"  limit {name} = {json.dumps(limit['value'])} ({limit['basis']})")
    lines += [f"  kernel: {message}" for message in result.get("kernel_log", [])]
    if result.get("rerun"):
        lines.append(f"  rerun: {result['rerun']}")
    return printable("\n".join([*lines, f"  {result['id']} is in the report under {out}"]))


class TargetCollector(pytest.Collector):
    def __init__(self, *, target: Target, plan: Plan, **rest: Any) -> None:
        super().__init__(name=target.label, nodeid=target.label, **rest)
        self._target = target
        self._plan = plan
        self._batch: Batch | None = None

    def collect(self) -> Iterator[CaseItem]:
        cases = self._plan.cases
        # Another machine has other core PMUs than this one.
        for case in cases if isinstance(self._target, Local) else dict.fromkeys(cases.values()):
            yield CaseItem.from_parent(self, name=case)

    def batch(self) -> Batch:
        """The one run of this target, with the cases that -k, --lf and the like have left."""
        if not self._batch:
            plan = self._plan
            cases = [item.name for item in self.session.items if item.parent is self]
            out = plan.out / self._target.label
            run = Run(self._target, ["run", *cases, *plan.args], out, plan.timeout)
            self._batch = Batch(run, cases)
            self.config.add_cleanup(self._batch.close)
        return self._batch


class CaseItem(pytest.Item):
    parent: TargetCollector

    def setup(self) -> None:
        """Waits for the result here, because pytest reports a failed setup as an error."""
        try:
            results = self.parent.batch().results_of(self.name)
        except LabError as error:
            raise pytest.fail.Exception(printable(str(error)), pytrace=False) from None
        self._result = min(results, key=lambda result: PRECEDENCE.index(result["status"]))
        self.user_properties += self._result["metrics"].items()
        if ticket_of(self._result):
            self.user_properties.append(("ticket", printable(ticket_of(self._result))))
        if self._result["status"] == "error":
            self._fail()

    def runtest(self) -> None:
        status = self._result["status"]
        if status == "fail":
            self._fail()
        elif status == "xfail":
            pytest.xfail(one_line(self._result))
        elif status == "skip":
            raise pytest.skip.Exception(one_line(self._result), _use_item_location=True)

    def _fail(self) -> None:
        pytest.fail(in_full(self._result, self.parent.batch().run.out), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path / self.parent.name, 0, f"{self.name} on {self.parent.name}"
