about: POWER, with the branch history rolling buffer.
extends: generic
match: {arch: [ppc64le, ppc64]}
rules:
  - check: sample-count
    when: {kind: hardware}
    set: {tolerance: 2%}
    basis: provisional
    why: record_and_restart() drops a sample without a record when its address is not valid.
  - check: continuity
    when: {kind: hardware}
    set: {largest_gap: 3.5}
    basis: provisional
    why: A dropped sample makes a gap of two periods, and two can be dropped in a row.
  - check: branch-empty
    when: {case: branch.empty.taken-branches}
    skip: the event is x86's
  - check: sample-content
    set: {extra_frames: 1}
    basis: upstream
    why: The link register follows the address, in case the function has not saved it.
  - check: errno
    when: {case: truth.guest}
    skip: POWER's driver does not tell a guest from its host
