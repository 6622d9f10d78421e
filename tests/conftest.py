"""What the end-to-end tests share: the program, the lab, and ways to write their input."""

import json
import os
import subprocess
import textwrap
from pathlib import Path

import pytest

from .support import ROOT
from .support.runs import LAB, PASSING_CASE


class Program:
    def __init__(self, path):
        self.path = path
        self.source = ROOT
        self.schema = json.loads((ROOT / "reports/schema.json").read_text())

    def __call__(self, *arguments, status=None, input=None, under=(), **options):
        """Runs it, as an argument of the command `under` if there is one."""
        done = subprocess.run([*map(str, under), str(self.path), *map(str, arguments)],
                              input=input or b"", capture_output=True, timeout=600, **options)
        done.stdout = done.stdout.decode(errors="replace")
        done.stderr = done.stderr.decode(errors="replace")
        assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr
        if status is not None:
            assert done.returncode == status, done.stdout + done.stderr
        return done

    def report(self, *arguments, **options):
        # pytest --target loads this file too, where pytest alone may be installed.
        import jsonschema

        done = self(*arguments, "--json", "-", **options)
        assert done.stdout, done.stderr
        report = json.loads(done.stdout)
        jsonschema.validate(report, self.schema)
        return report

    def result(self, *arguments, **options):
        """The one result of `pmucheck run`."""
        (result,) = self.report("run", *arguments, **options)["results"]
        return result


@pytest.fixture(scope="session")
def pmucheck():
    path = Path(os.environ.get("PMUCHECK", ROOT / "build/pmucheck")).resolve()
    assert path.exists(), f"{path} is not built; use scripts/test"
    return Program(path)


@pytest.fixture
def write(tmp_path):
    """Writes indented text to a file in the test's folder, and gives its path."""
    def write_file(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        return path
    return write_file


@pytest.fixture
def scripted_cases(write):
    """Writes cases own.NAME. One with a line of shell runs it as its workload; the others pass."""
    def write_cases(**scripts):
        cases = []
        for name, script in scripts.items():
            cases.append({**PASSING_CASE, "id": f"own.{name}"})
            if script:
                cases[-1]["workload"] = {"name": "command", "command": ["sh", "-c", script]}
        return write("own/cases.yaml", json.dumps(cases)).parent
    return write_cases


@pytest.fixture
def lab(tmp_path):
    def run(*arguments, status, **environment):
        done = subprocess.run([LAB, *map(str, arguments)], cwd=tmp_path, capture_output=True,
                              text=True, env={**os.environ, **environment}, timeout=1800)
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done
    return run
