"""How pytest-xdist shares out the cases. Imported only where xdist is in use."""

from __future__ import annotations

from collections.abc import Collection

import pytest
from xdist.scheduler import LoadScopeScheduling


class ByTarget(LoadScopeScheduling):  # type: ignore[misc]
    """Gives all of a target's cases to one worker, so that no two of them run at once."""

    def __init__(self, config: pytest.Config, log: object, labels: Collection[str]) -> None:
        super().__init__(config, log)
        self._labels = labels

    def _split_scope(self, nodeid: str) -> str:
        label = nodeid.partition("::")[0]
        return label if label in self._labels else nodeid
