# With no 'match' it is never chosen from the machine, so it cannot excuse hardware or a KVM guest.
about: aarch64 under QEMU's software emulation.
extends: aarch64
known_issues:
  - case: period.sweep.instructions
    shape: unexplained-shortfall
    about: QEMU counts instructions exactly but raises their overflow about once a tick.
    source: docs/findings.md, "Faults of the emulators"
