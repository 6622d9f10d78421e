"""Writes piped recordings of machines and kernels that are not at hand."""

import struct

IP, TID, TIME, CALLCHAIN, CPU, PERIOD, BRANCH_STACK = 1, 2, 4, 1 << 5, 1 << 7, 1 << 8, 1 << 11
KERNEL, USER, USER_DEFERRED = 2**64 - 128, 2**64 - 512, 2**64 - 640
FLAG_BITS = {"pinned": 2, "exclude_kernel": 5, "mmap": 8, "comm": 9, "freq": 10, "task": 13,
             "precise": 15, "sample_id_all": 18, "mmap2": 23}
CYCLES, CPU_CLOCK, TRACEPOINT = (0, 0), (1, 0), (2, 300)
PID = 100


class MadeUpRecording:
    """One event, whose samples have IP, TID, TIME, CPU and PERIOD beside `fields`."""

    def __init__(self, event=CPU_CLOCK, period=1000000, flags=(), fields=0, command=None,
                 arch="x86_64", max_stack=0, branch_type=0):
        self.order = ">" if arch == "s390x" else "<"
        self.fields, self.period, self.time = fields, period, 10**9
        self.parts = [self.pack("QQ", 0x32454C4946524550, 16)]
        bits = [FLAG_BITS[name] for name in (*flags, "mmap", "comm", "sample_id_all", "mmap2")]
        self.record(64, self.pack(
            "IIQQQQQ24xQ28xH18xQ", event[0], 128, event[1], period,
            IP | TID | TIME | CPU | PERIOD | fields, 0,
            sum(1 << (63 - bit if self.order == ">" else bit) for bit in bits),
            branch_type, max_stack, 1))
        self.feature(6, self.string(arch))
        if command:
            self.feature(11, self.strings(command.split(), len(command.split())))

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def string(self, text):
        padded = text.encode().ljust(len(text) // 8 * 8 + 8, b"\0")
        return self.pack("I", len(padded)) + padded

    def strings(self, texts, count):
        return self.pack("I", count) + b"".join(map(self.string, texts))

    def record(self, kind, body, misc=0):
        body += bytes(-len(body) % 8)
        self.parts.append(self.pack("IHH", kind, misc, 8 + len(body)) + body)

    def feature(self, number, body):
        self.record(80, self.pack("Q", number) + body)

    def side_band(self, kind, body, pid=PID):
        self.record(kind, body + self.pack("IIQII", pid, pid, self.time, 0, 0))

    def mmap(self, begin, name, pid=PID):
        self.side_band(10, self.pack("IIQQ40x", pid, pid, begin, 0x10000) + self.string(name)[4:],
                       pid)

    def task(self, pid, exits=False):
        self.side_band(4 if exits else 7, self.pack("IIIIQ", pid, PID, pid, PID, self.time), pid)

    def throttle(self, stops):
        self.side_band(5 if stops else 6, self.pack("QQQ", self.time, 1, 1))

    def lost(self, count):
        self.side_band(2, self.pack("QQ", 1, count))

    def deferred(self, frames):
        self.side_band(22, self.pack(f"QQ{len(frames)}Q", 7, len(frames), *frames))

    def sample(self, ip=0x400100, chain=(), branches=0, after=1000000, pid=PID, kernel=False):
        self.time += after
        body = self.pack("QIIQIIQ", ip, pid, pid, self.time, 0, 0, self.period)
        if self.fields & CALLCHAIN:
            body += self.pack(f"Q{len(chain)}Q", len(chain), *chain)
        if self.fields & BRANCH_STACK:
            body += self.pack("Q", branches) + self.pack("QQQ", ip, ip + 64, 0) * branches
        self.record(9, body, misc=1 if kernel else 2)

    def __bytes__(self):
        return b"".join(self.parts)


def named_causes(report):
    """The shortfalls of a report's accounts, by cause."""
    return {shortfall["cause"]: shortfall for recording in report["recordings"]
            for account in recording["accounts"] for shortfall in account["shortfalls"]}
