# With no 'match' it is never chosen from the machine, so it cannot excuse hardware or a KVM guest.
about: aarch64 under QEMU's software emulation.
extends: aarch64
known_issues:
  - case: period.sweep.instructions
    shape: unexplained-shortfall
    about: QEMU counts instructions exactly, but raises their overflow late, at the guest's next timer.
    source: docs/results/findings.md, "Faults of the emulators"
  - case: frequency.forks.cycles
    shape: periods-differ
    match: {cpus: ["[2-9]", "??*"]}
    about: QEMU runs its CPUs in turn, and a counter runs on while its CPU waits with an overflow pending.
    source: docs/results/findings.md, "Faults of the emulators"
    occasional: true
  - check: known-work
    when: {event: instructions}
    shape: count-excess
    match: {cpus: ["[2-9]", "??*"]}
    about: QEMU runs its CPUs in turn, and each one's counter takes in the instructions of the others.
    source: docs/results/findings.md, "Faults of the emulators"
rules:
  # Their verdicts would follow the guest's timers, and differ between two runs of one kernel.
  - check: [continuity, period-weight, period-outlier, frequency-rate, loss-accounting, loss-monotonic,
            signal-count, wakeup, throttling, sample-address, call-chain]
    when: {event: instructions}
    skip: &late QEMU raises the overflow of instructions late, as period.sweep.instructions shows
  - check: errno
    when: {event: instructions, case: "profiler.*"}
    skip: *late
  - check: same-count
    when: {kind: hardware}
    set: {read_skew: 32}
    basis: provisional
    why: QEMU stops and starts all counters together, as the hardware does.
  - check: errno
    match: {cpu: "0xd49"}  # the host of --nested, and so its guest
    when: {case: [errno.user-access, motion.shuffle.arm]}
    skip: QEMU does not trap a KVM guest's reads from user mode, which then reach the host's counters
