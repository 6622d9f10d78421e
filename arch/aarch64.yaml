about: Arm's PMUv3.
extends: generic
match: {arch: [aarch64, arm64]}
rules:
  - check: [sample-count, continuity, loss-accounting, signal-count, period-weight]
    when: {kind: hardware}
    set: {skid: 10_000}
    basis: provisional
    why: The overflow is an ordinary interrupt, reported to come 1,000 to 10,000 events late.
  - check: signal-count
    when: {pmu: breakpoint}
    skip: &traps-twice a watchpoint fires before its store, and a signal makes it fire again on that store
  - check: known-work
    when: {pmu: breakpoint, case: "bpf.signal.*"}
    skip: *traps-twice
  - check: branch-empty
    when: {case: branch.empty.taken-branches}
    skip: the event is x86's
  - check: branch-empty
    set: {masked_share: 5%}
    basis: provisional
    why: Interrupts are off from a tick to the end of its context switch, and a frequency can keep in step with the tick.
  - check: same-count
    match: {hypervisor: "-?*"}
    when: {kind: hardware}
    set: {read_skew: 32}
    basis: provisional
    why: The handler stops and starts all counters with one write, and two reads take longer than this.
