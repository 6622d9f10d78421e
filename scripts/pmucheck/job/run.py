"""One job on one target: its progress, its report, its files and its exit status."""

from __future__ import annotations

import json
import os
import signal
import time
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path

from ..base.errors import LabError, Stopped, UsageError
from ..base.host import output_of, say
from ..base.installed import installed_binary
from ..base.outputs import OWNER_ONLY, link_target, withheld_by, write_output
from .guard import RUN_FILES, guard_files, guard_job, job_inputs, job_outputs, require_inside
from .interface import BISECT, DEFAULT, PATH_FLAGS, ExitStatuses
from .journal import Journal, Json
from .plan import REPORT, option_values, plan_job
from .target import CONSOLE_LOG, JOURNAL, Files, Target

DEFAULT_TIMEOUT = 300.0
# Rewriting a large report at every event would be quadratic. The journal has every event at once.
SMALL_REPORT_BYTES = 100_000
SAVED_BYTES_A_SECOND = 200_000
RECORDING_MAGICS = (b"PERFILE2", b"2ELIFREP")


def exit_statuses(args: Sequence[str]) -> ExitStatuses:
    return BISECT if "bisect" in option_values(args, "--exit-codes") else DEFAULT


class Run:
    def __init__(
        self, target: Target, args: Sequence[str], out: Path, timeout: float = DEFAULT_TIMEOUT
    ) -> None:
        self.target = target
        self.out = out
        self.job = plan_job(args, target.defaults)
        self.job.launchers = {
            "run": target.launcher(out.absolute() / "rerun"), "program": [target.host_program()]
        }
        if self.job.args[0] == "explore":
            for folder in option_values(self.job.args, "--out") or ["findings"]:
                self.job.host_paths[folder] = str(out.absolute() / folder)
        self.journal = Journal()
        self.status = exit_statuses(self.job.args).error
        self.stdout = b""
        self.stderr = ""
        self.stopped = ""  # why the run was cut short
        self._timeout = timeout
        self._next_save = 0.0
        self._inputs = [*job_inputs(self.job), *target.inputs()]
        self._removed: dict[Path, os.stat_result] = {}
        self._withheld = withheld_by(filter(Path.exists, self.job.operands))
        if self.job.args[0] == "diagnose":  # perf lets only its owner read a recording
            self._withheld = OWNER_ONLY

    def guard(self) -> None:
        """Refuses a run that would destroy an input. `results` begins with this."""
        guard_job(self.job, self.out, self.target.inputs())

    def remove_stale(self, path: Path) -> None:
        """Removes an earlier run's file. If this run writes it, it has its mode and link again."""
        guard_files(self._inputs, [path])
        if path.is_file():
            self._removed[path] = path.stat()
            link_target(path).unlink()

    def results(self) -> Generator[Json, None, None]:
        """Runs the job, and yields each result as it arrives."""
        self.guard()
        self._prepare_folder()
        events = self.target.execute(self.job, self.out / CONSOLE_LOG, self._timeout)
        try:
            with closing(events):
                files = yield from self._follow(events)
        except Stopped as stop:
            yield from self._cut_short(str(stop), stop.shape)
        except BaseException:
            self._save_progress()
            raise
        else:
            yield from self._finish(files)
        self._copy_report()

    def _prepare_folder(self) -> None:
        try:
            self.out.mkdir(parents=True, exist_ok=True)
            # An earlier run's report must not pass for this one's.
            for name in RUN_FILES:
                self.remove_stale(self.out / name)
            self._write(self.out / CONSOLE_LOG, b"")
        except OSError as error:
            raise UsageError(
                f"cannot write to {self.out}: {error.strerror}; choose another output folder"
            ) from error
        # A folder of cases is carried whole, and may have held the files that were just removed.
        self.job.inputs = {name: path for name, path in self.job.inputs.items() if path.exists()}

    def _write(self, path: Path, data: bytes) -> None:
        withheld = OWNER_ONLY if data.startswith(RECORDING_MAGICS) else self._withheld
        write_output(path, data, withheld, self._removed.get(path))

    def _follow(self, events: Generator[Json, None, Files]) -> Generator[Json, None, Files]:
        while True:
            try:
                event = next(events)
            except StopIteration as end:
                files: Files = end.value
                return files
            if not (self.out / JOURNAL).exists():
                self._write(self.out / JOURNAL, b"")
            with open(self.out / JOURNAL, "a") as saved:
                print(json.dumps(event), file=saved)
            self.journal.add(event)
            if event["event"] == "progress":
                say(event["text"])
            if time.monotonic() >= self._next_save:
                self._save_progress()
            if event["event"] == "result":
                yield event["result"]

    def _save_progress(self) -> None:
        if self.journal.header is None:
            return
        text = json.dumps(self.journal.report(), indent=1) + "\n"
        self._write(self.out / REPORT, text.encode())
        pause = len(text) / SAVED_BYTES_A_SECOND if len(text) > SMALL_REPORT_BYTES else 0
        self._next_save = time.monotonic() + pause

    def _cut_short(self, what: str, shape: str) -> Generator[Json, None, None]:
        remedy = f"see {self.target.where_to_look}"
        result = self.journal.stop(what, shape, remedy, list(self.target.kernel_log))
        during = f" during {result['id']}" if result else ""
        self.stopped = f"{what}{during}; see {self.out}/{self.target.where_to_look}"
        for name, text in self.journal.files.items():
            self._bring_back(name, text.encode())
        self._save_progress()
        self._convert_report()
        if result:
            if shape:
                self.status = exit_statuses(self.job.args).failed
            yield result

    def _convert_report(self) -> None:
        """Writes the other formats that the target did not live to write."""
        args = self.job.args
        formats = [pair for pair in zip(args, args[1:]) if PATH_FLAGS.get(pair[0]) == "converts"]
        if not formats or self.journal.header is None:
            return
        binary = installed_binary()
        if not binary:
            say(f"To get the other formats, run 'pmucheck report' on {self.out / REPORT}")
            return
        for name, file in formats:
            command = [str(binary), "report", str(self.out / REPORT), name, "-"]
            self._deliver(file, output_of(command, f"cannot write {file}").encode())

    def _finish(self, files: Files) -> Generator[Json, None, None]:
        if not files.get("status", b"").strip().isdigit():
            raise LabError(f"{self.target.label} gave no exit status; is its disk full?")
        self._save_progress()
        self.stdout = files.get("stdout", b"")
        self.stderr = files.get("stderr", b"").decode(errors="replace")
        for there, here in self.job.host_paths.items():
            if there.startswith("../"):
                self.stderr = self.stderr.replace(there, here)
        for name, data in files.items():
            if name.startswith("out/"):
                self._bring_back(name.removeprefix("out/"), data)
        status = int(files["status"])
        if 128 < status < 128 + signal.NSIG:
            yield from self._cut_short(f"pmucheck was killed by signal {status - 128}", "")
        elif status in (126, 127):
            raise LabError(
                f"{self.target.label} cannot start pmucheck ({self.stderr.strip()}); "
                "check that the binary is static and built for that machine"
            )
        else:
            self.status = status

    def _bring_back(self, name: str, data: bytes) -> None:
        path = self.out / name
        # The command line does not name every file that a target may send.
        if path.exists():
            guard_files(self._inputs, [path])
        is_named = path in self._removed or path in job_outputs(self.job, self.out)
        require_inside(self.out, path, is_named)
        self._write(path, data)

    def _copy_report(self) -> None:
        if self.job.report_copy and (self.out / REPORT).exists():
            self._deliver(self.job.report_copy, (self.out / REPORT).read_bytes())

    def _deliver(self, name: str, data: bytes) -> None:
        if name == "-":
            self.stdout = data
        else:
            self._bring_back(name, data)
