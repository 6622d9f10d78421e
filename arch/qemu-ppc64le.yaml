# With no 'match' it is never chosen from the machine, so it cannot excuse hardware or a KVM guest.
about: ppc64le under QEMU's software emulation.
extends: ppc64le
known_issues:
  - &emulator
    case: branch.empty.*
    shape: some-empty
    about: QEMU samples in the kernel too, where its branch stacks can still be empty.
    source: docs/results/findings.md, "Faults of the emulators"
    occasional: true
  - <<: *emulator
    case: branch.edges.ind_call
    shape: [filter-leaks, kind-missing]
    about: QEMU's filter for indirect branches takes returns, and no calls.
  - <<: *emulator
    case: "*.breakpoint"
    shape: [silent, count-short, samples-short]
    sign: nothing-counted
    about: QEMU never fires a watchpoint that is for user mode alone.
  - &every-mode
    <<: *emulator
    case: [truth.*.cycles, truth.*.instructions]
    shape: excluded-mode
    about: QEMU's counters go on counting in a mode that is excluded.
  - {<<: *every-mode, case: [refresh.rearm.cycles, refresh.rearm.instructions], shape: overflows-missing}
  - {<<: *every-mode, case: [target.*.instructions, control.*.instructions], shape: count-excess}
  - {<<: *every-mode, case: [counts.modes, counts.user], shape: [modes-differ, counts-excluded]}
rules:
  - check: errno
    when: {case: motion.shuffle.counters}
    skip: QEMU's counters do not count branches
