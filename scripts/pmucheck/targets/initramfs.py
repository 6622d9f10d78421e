"""The guest's whole file system: BusyBox, the job, and an init that runs it."""

from __future__ import annotations

import stat
import time
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

from ..base.outputs import withheld_by
from ..job.plan import PACK, REPORT, Job
from .console import BOOTED, FILES_BEGIN, FILES_END

INIT = """\
#!/bin/busybox sh
/bin/busybox mount -t devtmpfs dev /dev
exec </dev/console >/dev/console 2>&1
/bin/busybox mount -t proc proc /proc
/bin/busybox --install -s /bin
export PATH=/job:/bin
mount -t sysfs sys /sys
mount -t tracefs trace /sys/kernel/tracing
mount -t bpf bpf /sys/fs/bpf 2>/dev/null
# New cgroups get perf_event only once a controller has moved, as one does under any real init.
if mount -t cgroup -o perf_event cgroup /sys/fs/cgroup 2>/dev/null; then
  umount /sys/fs/cgroup
  for _ in $(seq 100); do grep -q perf_event /proc/self/cgroup || break; usleep 20000; done
fi
mount -t cgroup2 cgroup /sys/fs/cgroup 2>/dev/null
# Without a real-time clock, the time of day could not be told from the time since boot.
[ "$(date +%s)" -gt 1000000 ] || date -s @{now} >/dev/null
dmesg -n 5
echo {booted}
# The kernel's self-tests run on after boot, and would share the CPU with the first cases.
for _ in $(seq 200); do
  grep -q ' 1/' /proc/loadavg && break
  usleep 50000
done
cd /job/out
# Into a pipe the report is written once, and not before each case: the journal has the progress.
mkfifo {report}
cat {report} >../report &
exec 3>{report}
{command} 3>&-
echo $? >../status
exec 3>&-
wait
rm {report}
[ -s ../report ] && mv ../report {report}
{epilogue}
cd ..
dmesg -n 1
echo {begin}
{pack} | gzip -1 | base64
echo {end}
read -r _
"""


def _entry(number: int, name: str, mode: int, data: bytes) -> bytes:
    """One member of a cpio archive in the "newc" format."""
    path = name.encode() + b"\0"
    fields = (number, mode, 0, 0, 1, 0, len(data), 0, 0, 0, 0, len(path), 0)
    head = b"070701" + b"".join(b"%08x" % field for field in fields) + path
    return head + bytes(-len(head) % 4) + data + bytes(-len(data) % 4)


def archive(
    files: Mapping[str, bytes], folders: Iterable[str] = (), withheld: Mapping[str, int] = {}
) -> bytes:
    """A root file system with its mount points. `withheld` has the mode bits that a file lacks."""
    paths = [*map(PurePosixPath, ["dev", "proc", "run", "sys", "tmp", *folders]),
             *(PurePosixPath(name).parent for name in files)]
    names = {str(each) for path in paths for each in (path, *path.parents)} - {"."}
    members = [(name, stat.S_IFDIR | 0o755, b"") for name in sorted(names)]
    members += [(name, stat.S_IFREG | 0o755 & ~withheld.get(name, 0), data)
                for name, data in files.items()]
    members.append(("TRAILER!!!", 0, b""))
    return b"".join(_entry(number, *member) for number, member in enumerate(members, 1))


def initramfs(
    job: Job, binary: Path, busybox: Path, epilogue: str = "", programs: Mapping[str, bytes] = {}
) -> bytes:
    """`epilogue` is shell text to run after the job, in the folder whose files come back."""
    init = INIT.format(
        now=int(time.time()),
        booted=BOOTED,
        command=job.command(journal="/dev/console"),
        epilogue=epilogue,
        begin=FILES_BEGIN,
        pack=PACK,
        report=REPORT,
        end=FILES_END,
    )
    files = {
        **programs,
        "init": init.encode(),
        "bin/busybox": busybox.read_bytes(),
        "job/pmucheck": binary.read_bytes(),
        **{f"job/{name}": path.read_bytes() for name, path in job.inputs.items()},
    }
    withheld = {f"job/{name}": withheld_by([path])
                for name, path in job.inputs.items() if path in job.operands}
    return archive(files, [f"job/{folder}" for folder in job.folders], withheld)
