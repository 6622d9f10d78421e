"""Many cases in one run, so that a guest boots once, with the results handed out case by case."""

from __future__ import annotations

from collections.abc import Sequence

from ..base.errors import LabError
from ..job.journal import Json
from ..job.run import Run


def listed_id(result_id: str, cases: Sequence[str]) -> str:
    """With several core PMUs a case has a result for each, and the PMU's name ends its id."""
    return result_id if result_id in cases else result_id.rpartition(".")[0]


class Batch:
    def __init__(self, run: Run, cases: Sequence[str]) -> None:
        self.run = run
        self._cases = cases
        self._stream = run.results()
        self._failure = ""

    def results_of(self, case: str) -> list[Json]:
        """Waits for the case. Raises LabError if the run ends without it."""
        # The last case waits for the end of the run, which brings back the report.
        while (case == self._cases[-1] or not self._is_done(case)) and self._advance():
            pass
        results = self._received(case)
        trouble = self._failure or self.run.stopped
        if not results:
            raise LabError(f"not run: {trouble or self.run.stderr.strip() or 'no result came'}")
        # If the run breaks after its last result, the last case reports the error.
        if case == self._cases[-1] and trouble and not self.run.journal.stopped_in:
            raise LabError(trouble)
        return results

    def close(self) -> None:
        self._stream.close()

    def _received(self, case: str) -> list[Json]:
        results = self.run.journal.results
        return [result for result in results if listed_id(result["id"], self._cases) == case]

    def _is_done(self, case: str) -> bool:
        planned = [id for id in self.run.journal.planned if listed_id(id, self._cases) == case]
        return 0 < len(planned) <= len(self._received(case))

    def _advance(self) -> bool:
        try:
            return next(self._stream, None) is not None
        except (LabError, OSError) as error:
            self._failure = str(error)
            return False
