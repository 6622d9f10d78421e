"""Whatever goes wrong, the report is true, finished results are kept and no process is left."""

import ctypes
import json
import os
import re
import resource
import shutil
import signal
import struct
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import pytest

QUICK = "group.agreement.page-faults"
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


@pytest.fixture
def tag():
    """A word in the command line of every process that the test's run starts."""
    word = uuid.uuid4().hex
    yield word
    wait_until(lambda: not processes_with(word))


def processes_with(word):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            found += [path.read_bytes()] if word.encode() in path.read_bytes() else []
        except OSError:
            pass
    return found


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def shell_case(write, tag):
    """Arguments that run a quick case and then one whose workload is a shell script."""
    def arguments(script, timeout=60):
        case = {"id": "shell", "events": "page-faults:u", "period": 1, "check": "sample-count",
                "timeout": timeout, "workload": {"name": "command",
                                                 "command": ["sh", "-c", script, tag]}}
        return ["run", "--cases", write(f"{tag}.yaml", json.dumps([case])), QUICK, "shell"]
    return arguments


FORK_AWAY = "setsid sh -c 'while :; do sleep 1; done' \"$0-away\" &"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_signal_in_mid_case(pmucheck, shell_case, tag, tmp_path, number):
    path = tmp_path / "report.json"
    run = subprocess.Popen([pmucheck.path, *shell_case(FORK_AWAY + " wait"), "--json", path],
                           stdout=subprocess.DEVNULL, start_new_session=True)
    wait_until(lambda: processes_with(f"{tag}-away"))
    os.killpg(run.pid, number)
    assert run.wait() == -number
    report = json.loads(path.read_text())
    assert (report["complete"], report["running"]) == (False, "shell")
    assert [result["status"] for result in report["results"]] == ["pass", "error"]


@pytest.mark.parametrize("script, words", [
    ("trap '' TERM; while :; do sleep 1; done", "killed at the time limit of 1 s"),
    ("kill -STOP $$", "killed at the time limit of 1 s"),
    ("kill -SEGV $$", "killed by signal 11"),
    ("echo out of cheese >&2; exit 3", "exited with status 3: out of cheese"),
])
def test_workload_that_hangs_or_crashes(pmucheck, shell_case, script, words):
    quick, shell = pmucheck.report(*shell_case(script, timeout=1), status=2)["results"]
    assert (quick["status"], shell["status"]) == ("pass", "error")
    assert words in shell["reason"]


def test_workload_that_forks_away(pmucheck, shell_case, tag):
    pmucheck(*shell_case(FORK_AWAY + " sleep 0.2"), status=0)
    assert not processes_with(tag)


def test_full_disk_keeps_the_table_and_the_other_outputs(pmucheck, tmp_path):
    done = pmucheck("run", QUICK, "--json", "/dev/full", "--ktap", tmp_path / "ktap", status=2)
    assert "No space left on device" in done.stderr
    assert "1 pass" in done.stdout and QUICK in (tmp_path / "ktap").read_text()


def test_report_is_written_whole_or_not_at_all(pmucheck, write):
    report = write("out/report.json", "earlier")
    done = pmucheck("run", QUICK, "--json", report, under=["prlimit", "--fsize=200"], status=2)
    assert "cannot write" in done.stderr
    assert report.read_text() == "earlier"
    assert list(report.parent.iterdir()) == [report]


def test_closed_pipe_costs_no_result(pmucheck, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([pmucheck.path, "run", QUICK, "--json", tmp_path / "r"], stdout=writer)
    os.close(writer)
    assert done.returncode == 0
    assert json.loads((tmp_path / "r").read_text())["summary"]["pass"] == 1


def test_few_descriptors(pmucheck):
    result = pmucheck.result(QUICK, under=["prlimit", "--nofile=8"], status=2)
    assert "ulimit -n" in result["reason"]


def result_as_nobody(pmucheck, case, limit, value):
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        done = subprocess.run(
            [shutil.copy(pmucheck.path, folder), "run", case, "--json", "-"], cwd="/",
            user=65534, group=65534, extra_groups=[], capture_output=True,
            preexec_fn=lambda: resource.setrlimit(limit, (value, value)))
    return json.loads(done.stdout)["results"][0]


open_to_users = pytest.mark.skipif(
    int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) > 2,
    reason="this kernel lets no user open events")


@needs_root
@open_to_users
def test_few_processes(pmucheck):
    result = result_as_nobody(pmucheck, "offcpu.minimum.sched-messaging", resource.RLIMIT_NPROC, 50)
    assert result["status"] == "skip" and "ulimit -u" in result["remedy"]


@needs_root
@open_to_users
def test_no_locked_memory_shrinks_the_ring(pmucheck):
    assert result_as_nobody(pmucheck, QUICK, resource.RLIMIT_MEMLOCK, 0)["status"] == "pass"


@needs_root
@open_to_users
@pytest.mark.parametrize("case", ["perf.record.pipe", "perf.record.graph.fp"])
def test_an_ordinary_user_gets_call_graphs_through_perf(pmucheck, case):
    assert result_as_nobody(pmucheck, case, resource.RLIMIT_CORE, 0)["status"] == "pass"


def test_one_cpu(pmucheck):
    cpu = max(os.sched_getaffinity(0))
    report = pmucheck.report("run", "continuity.[de-fm]*.page-faults", "truth.origin.page-faults",
                             "offcpu.*", under=["taskset", "-c", cpu], status=0)
    results = {result["id"]: result for result in report["results"]}
    assert "needs 2 CPUs" in results.pop("continuity.migrate.page-faults")["reason"]
    assert {result["status"] for result in results.values()} == {"pass"}
    assert [step["cpu"] for step in
            results["continuity.each-cpu.page-faults"]["metrics"]["steps"]] == [cpu]


@pytest.mark.parametrize("error, words", [(1, "seccomp"), (38, "no perf_event_open")])
def test_seccomp_refusal_is_a_skip_with_its_own_remedy(pmucheck, error, words):
    number = {"x86_64": 298, "s390x": 331, "ppc64le": 319}.get(os.uname().machine, 241)
    # Load the call's number; if it is perf_event_open, return the error; else allow it.
    program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *each) for each in [
        (0x20, 0, 0, 0), (0x15, 0, 1, number), (6, 0, 0, 0x50000 | error), (6, 0, 0, 0x7FFF0000)]))

    def install_filter():
        prctl = ctypes.CDLL(None).prctl
        no_new_privileges, set_seccomp = 38, 22
        prctl(no_new_privileges, *map(ctypes.c_ulong, (1, 0, 0, 0)))
        prctl(set_seccomp, ctypes.c_ulong(2), struct.pack("HP", 4, ctypes.addressof(program)))

    assert words in pmucheck.result(QUICK, preexec_fn=install_filter, status=4)["reason"]


def with_private(mount):
    private = ["unshare", "--mount", "sh", "-c", mount + ' && exec "$@"', "sh"]
    if subprocess.run([*private, "true"], capture_output=True).returncode != 0:
        pytest.skip("no private mount can be made here")
    return private


@needs_root
@pytest.mark.parametrize("mount, status", [
    ("mount -t tracefs nodev /sys/kernel/tracing", "pass"),
    ("mount -t tmpfs nodev /sys/kernel", "skip")])
def test_with_and_without_tracefs(pmucheck, mount, status):
    result = pmucheck.result("period.sweep.tracepoint", under=with_private(mount))
    assert result["status"] == status
    assert ("tracefs" in result["remedy"]) == (status == "skip")


@needs_root
def test_without_sysctls(pmucheck):
    hidden = with_private("mount -t tmpfs nodev /proc/sys")
    assert pmucheck.result("period.sweep.page-faults", under=hidden)["status"] == "pass"
    throttled = pmucheck.result("throttle.one-a-tick.cpu-clock", under=hidden, status=4)
    assert "max_sample_rate cannot be read" in throttled["reason"]


def test_two_runs_at_once(pmucheck, tmp_path):
    path = tmp_path / "report.json"
    command = [pmucheck.path, "run", "period.*.page-faults", "offcpu.minimum.*", "--json", path]
    runs = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert json.loads(path.read_text())["summary"]["pass"] == 4


@pytest.mark.parametrize("command", ["run", "check", "report", "history", "list"])
def test_a_full_standard_output_is_an_error(pmucheck, tmp_path, command):
    report = tmp_path / "report.json"
    pmucheck("run", QUICK, "--json", report)
    operand = {"check": pmucheck.source / "fixtures/hard-recordings/faults.data",
               "report": report, "history": report}.get(command, QUICK)
    done = pmucheck(command, operand, under=["sh", "-c", '"$@" >/dev/full', "sh"], status=2)
    assert "No space left on device" in done.stderr


def test_closed_standard_streams_give_a_normal_run(pmucheck, tmp_path):
    pmucheck("run", QUICK, "--json", "report", "--journal", "journal", cwd=tmp_path, status=0,
             under=["sh", "-c", '"$@" <&- >&- 2>&-', "sh"])
    assert json.loads((tmp_path / "report").read_text())["summary"]["pass"] == 1
    events = [json.loads(line)["event"] for line in (tmp_path / "journal").open()]
    assert events == ["start", "case", "result", "end"]


@needs_root
def test_a_pid_namespace_without_its_own_proc_is_a_skip(pmucheck):
    private = ["unshare", "--pid", "--fork"]
    if subprocess.run([*private, "true"], capture_output=True).returncode != 0:
        pytest.skip("no PID namespace can be made here")
    result = pmucheck.result("offcpu.minimum.sched-messaging", under=private, status=4)
    assert "--mount-proc" in result["remedy"]


def test_a_case_that_runs_out_of_memory_is_an_error_of_its_own(pmucheck, write):
    limit = ["prlimit", f"--data={40 << 20}"]
    if subprocess.run([*limit, pmucheck.path, "--version"], capture_output=True).returncode != 0:
        pytest.skip("a sanitizer needs more memory than this")
    # 64 MB of samples. Each step's fit the ring, so a slow reader loses none of them.
    steps = ", ".join(["{name: page-faults, count: 50}, drain"] * 40)
    cases = write("cases.yaml", f"""
        - {{id: big, events: "page-faults:u", period: 1, check: sample-count,
            sample: [stack_user], raw_attr: {{sample_stack_user: 32768}}, steps: [{steps}]}}
        - {{id: small, events: "page-faults:u", period: 9, check: sample-count,
            workload: page-faults}}
        """)
    big, small = pmucheck.report("run", "--cases", cases, "big", "small", under=limit)["results"]
    assert (big["status"], small["status"]) == ("error", "pass") and "memory" in big["reason"]


def test_the_bytes_that_saving_progress_writes_are_linear(pmucheck, write, tmp_path):
    def written(cases):
        path = write("cases.yaml", json.dumps([{
            "id": "own", "for_each": {"n": list(range(cases))}, "events": "page-faults:u",
            "period": 100, "workload": {"name": "page-faults", "count": 500},
            "check": "sample-count"}]))
        # A shell's count takes in that of the children that it has reaped.
        done = pmucheck("run", "own.*", "--cases", path, "--quiet", "--json", tmp_path / "r.json",
                        under=["sh", "-c", '"$@" && cat /proc/$$/io', "sh"], status=0)
        return int(re.search(r"wchar: (\d+)", done.stdout)[1])
    if not Path("/proc/self/io").exists():
        pytest.skip("this kernel does not count the bytes that a task writes")
    assert written(160) < 5 * written(40)


@pytest.mark.parametrize("values, status", [(9700, 0), (10001, 2)])
def test_a_long_for_each_is_listed_or_refused(pmucheck, write, values, status):
    path = write("cases.yaml", json.dumps([{
        "id": "own", "for_each": {"n": list(range(values))}, "events": "page-faults:u",
        "period": 100, "workload": "page-faults", "check": "sample-count"}]))
    done = pmucheck("list", "own.*", "--cases", path, status=status)
    assert "10,000" in done.stderr if status else len(done.stdout.splitlines()) == values


def test_a_printed_command_with_a_newline_runs_the_same(pmucheck, write, tmp_path):
    script = "echo 'one\n\ttwo' >>\"$0\"\n"
    cases = write("cases.yaml", json.dumps([{
        "id": "own", "events": "page-faults:u", "period": 1, "check": "sample-count",
        "workload": {"name": "command", "command": ["sh", "-c", script, str(tmp_path / "out")]}}]))
    line = pmucheck.result("own", "--cases", cases)["perf_record"]
    once = (tmp_path / "out").read_text()
    assert line in pmucheck("explain", "own", "--cases", cases).stdout and "\n" not in line
    subprocess.run(["bash", "-c", line.split(" -- ", 1)[1]], check=True)
    assert (tmp_path / "out").read_text() == once + "one\n\ttwo\n"


@pytest.mark.parametrize("key, advice", [("peroid", "did you mean 'period'"),
                                         ("zgroup", "check, ")])
def test_an_unknown_key_gets_a_near_one_or_else_the_valid_ones(pmucheck, write, key, advice):
    error = pmucheck("list", "--cases", write("c.yaml", f"- {{id: a, {key}: 1}}"), status=2).stderr
    assert advice in error and ("did you mean" in error) == ("did you mean" in advice)


@pytest.mark.parametrize("flag, advice", [("--trails", "did you mean '--trials'"),
                                          ("--verbose", "--evidence, ")])
def test_an_unknown_flag_gets_a_near_one_or_else_the_valid_ones(pmucheck, flag, advice):
    error = pmucheck("run", flag, status=2).stderr
    assert advice in error and ("did you mean" in error) == ("did you mean" in advice)
