about: x86-64 of any vendor.
extends: generic
match: {arch: x86_64}
rules:
  - check: sample-content
    set: {entry_caller: required}
    basis: upstream
    why: At a uprobe on a function's first instruction, the kernel takes the caller from the top of the stack.
  - check: mapped-page
    set: {time_zero: of-the-records}
    basis: upstream
    why: x86 offers time_zero only to an event without use_clockid.
  - check: mapped-page
    when: {kind: hardware}
    set: {index: required}
    basis: upstream
    why: x86_pmu_start() writes the page, and one flag gives both cap_user_rdpmc and the index.
  - check: [continuity, period-weight]
    set: {maskable_skid: 0}
    basis: upstream
    why: The overflow is an NMI, which overtakes the tick.
  - check: [continuity, period-weight]
    match: &maskable {modelled: "*(maskable)"}
    set: {maskable_skid: 10_000}
    basis: provisional
    why: This model holds its interrupt back as Arm's PMU does.
  - check: branch-empty
    match: *maskable
    set: {masked_share: 5%}
    basis: provisional
    why: Interrupts are off from a tick to the end of its context switch, and a frequency can keep in step with the tick.
  - check: errno
    match: {features: [fred]}
    when: {case: branch.crossings}
    skip: under FRED, one instruction returns from both a system call and a fault
