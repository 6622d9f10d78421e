"""The README's command for the lab works as it is written."""

import re

import pytest

from ..support import ROOT
from ..support.manual import readme_commands, run_in


@pytest.mark.guest
def test_readme_lab_command(tmp_path):
    (tmp_path / "scripts").symlink_to(ROOT / "scripts")
    (command,) = readme_commands("scripts/lab")
    assert re.search("xfail +group.throttled.cycles", run_in(tmp_path, command))
