# What a PMU's driver must refuse and accept. Each try changes a copy of the case's event. A profile
# skips the ids that name another architecture or vendor.
- id: errno.mixed-group
  about: A hardware event joins a group that a software event leads, and a second one joins it too.
  for_each: {event: [cycles]}
  events: "$event:u"
  steps: [&work {name: loop, count: 2}, {name: try, call: add-members, with: {software_leader: 1, value: 2}, errno: none}]
  check: errno

- id: errno.frequency
  about: A low frequency, and a long period, are not taken for something else.
  for_each:
    what:
      - {name: low, steps: [*work, {name: try, call: open, with: {freq: 1, sample_freq: 50}, errno: none}]}
      - {name: lowered, steps: [*work, {name: try, call: period, with: {freq: 1, sample_freq: 200, value: 100}, errno: none}]}
      - name: running
        steps:
          - *work
          - {name: try, call: open, with: {pid: 0, disabled: 0, freq: 1, sample_freq: 10}, errno: none}
          - {name: try, call: open, with: {pid: 0, disabled: 0, sample_period: 0x10000000000}, errno: none}
    event: [cycles, {name: highest, events: "instructions:Pu"}]
  events: "$event:u"
  period: 10_000_000
  check: errno

- id: errno.listed
  about: A generic event opens if sysfs lists it, under that name too, and otherwise gives ENOENT.
  events: "cycles:u"
  steps: [*work, {name: try, call: open-listed, errno: none}, {name: try, call: open-unlisted, errno: ENOENT}]
  check: errno

- id: errno.evicted
  about: poll(2) tells of a pinned event that has found no counter.
  events: "instructions:u"
  steps: [*work, {name: try, call: poll-evicted, errno: none}]
  check: errno

- id: errno.reschedule
  about: An event that leaves the PMU gives back all the counters that it had.
  for_each:
    kind:
      - {name: instructions, events: "instructions:u"}
      - {name: amd-pair, events: "r0f03:u"}
      - {name: arm-chained, events: "default_core/inst_retired/u",
         steps: [*work, {name: try, call: reschedule, with: {config1: 1}, errno: none}]}  # the format bit long
  steps: [*work, {name: try, call: reschedule, errno: none}]
  check: errno

# It comes after errno.reschedule, which can tell a leak of chained counters only while some are left.
- id: counts.arm.chained
  about: Two chained counters count as one does.
  events: "instructions:u,default_core/inst_retired,long/u"
  workload: {name: brstack, ms: 10}
  check: same-count

- id: errno.user-access
  about: A task can read the PMU's counters only while it has a mapped event that allows it.
  for_each:
    when:
      - {name: x86-mapped, steps: [*work, {name: try, call: read-pmc, with: {pid: 0, disabled: 0, pages: 1}, errno: none}]}
      - {name: x86-unmapped, steps: [*work, {name: try, call: read-pmc, with: {pid: 0, disabled: 0, pages: 1, unmapped: 1}, errno: EPERM}]}
      - {name: x86-failed-map, steps: [*work, {name: try, call: read-pmc, with: {pid: 0, disabled: 0, pages: 4}, errno: EPERM}]}
      - {name: x86-mapped-twice, steps: [*work, {name: try, call: read-pmc, with: {pid: 0, disabled: 0, pages: 1, second: 1, unmapped: 1}, errno: none}]}
      - name: x86-policy
        needs: {disposable: true}
        steps:
          - *work
          - {name: try, call: read-pmc, with: {pid: 0, disabled: 0, pages: 1, policy: 0}, errno: EPERM}
          - {name: try, call: read-pmc, with: {pid: 0, disabled: 0, pages: 1, unmapped: 1, policy: 2}, errno: none}
          - {name: try, call: read-pmc, with: {pid: 0, disabled: 0, pages: 1, unmapped: 1}, errno: EPERM}
          - {name: try, call: read-pmc, with: {pid: 0, disabled: 0, pages: 1}, errno: none}
      - name: x86-forbidden-page
        needs: {disposable: true}
        steps: [*work, {name: try, call: page-capabilities, with: {policy: 0, value: 4, most: 0}, errno: none}]
      - name: x86-racing-writers
        needs: {disposable: true, cpus: 2}
        steps:
          - *work
          - {name: try, call: read-pmc, with: {pid: 0, disabled: 0, pages: 1, policy: 1, racing: 1}, errno: none}
          - {name: try, call: read-pmc, with: {pid: 0, disabled: 0, pages: 1, unmapped: 1}, errno: EPERM}
          - {name: try, call: read-pmc, with: {pid: 0, disabled: 0, pages: 1, policy: 0}, errno: EPERM}
          - {name: try, call: read-pmc, with: {pid: 0, disabled: 0, pages: 1, unmapped: 1, policy: 2}, errno: none}
      - name: icelake-large-pebs
        steps: [*work, {name: try, call: read-pmc, with: {pid: 0, disabled: 0, pages: 1, precise_ip: 2, sample_period: 1_000_000, sample_type: 3, use_clockid: 0, clockid: 0}, errno: EPERM}]
      - {name: x86-idle-counters, steps: [*work, {name: try, call: read-idle-pmcs, with: {most: 0}, errno: none}]}
      - {name: x86-live-counter, events: "branches:u", steps: [*work, {name: try, call: map-beside-counters, with: {most: 0x100000000}, errno: none}]}
      # 0x11 is cycles, which has a counter of its own.
      - name: arm-idle-counters
        events: "default_core/inst_retired,rdpmc/u"
        steps: [*work, {name: try, call: read-idle-pmcs, with: {value: 0x11, most: 0}, errno: none}]
        needs: {user_access: true}
      - name: arm-revoked
        events: "default_core/inst_retired,rdpmc/u"
        steps:
          - *work
          - {name: try, call: read-pmc, with: {pid: 0, disabled: 0, pages: 1}, errno: none}
          - {name: try, call: read-pmc, with: {pid: 0, disabled: 0, pages: 1, policy: 0}, errno: EPERM}
          - {name: try, call: read-pmc, with: {pid: 0, disabled: 0, pages: 1, policy: 0, restart: 1}, errno: EPERM}
          - {name: try, call: read-pmc, with: {pid: 0, disabled: 0, pages: 1, policy: 1}, errno: none}
        needs: {user_access: true, disposable: true}
      - name: arm-after-another
        events: "default_core/inst_retired,rdpmc/u"
        steps: [migrate, *work, {name: try, call: read-pmc, with: {pid: 0, disabled: 0, config1: 0, pages: 1}, errno: EPERM}]
        self_monitoring: true
        needs: {user_access: true}
  events: "instructions:u"
  check: errno

- id: errno.x86.counters
  about: A group can have each general counter that the CPU reports, and is refused if it needs more.
  events: "branches:u"
  steps:
    - *work
    - {name: try, call: add-members, with: {general_counters: 1}, errno: none}
    - {name: try, call: add-members, with: {general_counters: 1, value: 3}, errno: EINVAL}
  check: errno

- id: errno.x86.disabled-members
  about: A disabled member takes no counter when its group is checked.
  events: "branches:u"
  steps: [*work, {name: try, call: add-members, with: {value: 40, members_disabled: 1}, errno: none}]
  check: errno

- id: errno.full-group
  about: A group takes as many events as can run at once, and no more.
  for_each:
    event: [cycles, instructions, {name: amd-pair, events: "r0f03:u"}, {name: arm-chained, events: "default_core/inst_retired,long/u"}]
  events: "$event:u"
  steps: [*work, {name: try, call: fill-group, with: {most: 0}, errno: none}]
  check: errno

- id: errno.mixed-widths
  about: An event on a pair of counters leaves none behind when it passes over one that is half taken.
  for_each:
    kind: [{name: amd-pair, events: "r0f03:u"}, {name: arm-chained, events: "default_core/inst_retired,long/u"}]
  steps: [*work, {name: try, call: mix-widths, with: {most: 0}, errno: none}]
  check: errno

- id: errno.each-cpu
  about: An event that follows its task runs on every CPU on which one that is bound to that CPU does.
  for_each: {how: [counting, {name: sampling, period: 10_000_000}]}
  events: "cycles:u"
  steps: [*work, {name: try, call: run-on-each-cpu, errno: none}]
  needs: {cpus: 2}
  check: errno

- id: errno.unknown-event
  about: A generic event, or a part of a cache event, that no kernel has is refused.
  events: "cycles:u"
  steps:
    - *work
    - {name: try, call: open, with: {config: 10}, errno: &unknown [EINVAL, ENOENT, EOPNOTSUPP]}
    - {name: try, call: open, with: {type: 3, config: 7}, errno: *unknown}
    - {name: try, call: open, with: {type: 3, config: 0x300}, errno: *unknown}
    - {name: try, call: open, with: {type: 3, config: 0x20000}, errno: *unknown}
    - {name: try, call: open, with: {type: 3, config: 0}, errno: [none, ENOENT]}
  check: errno

- id: errno.unknown-cache
  about: A write to the instruction cache is refused where the PMU has no such event.
  for_each: {on: [x86, arm]}
  events: "cycles:u"
  steps: [*work, {name: try, call: open, with: {type: 3, config: 0x101}, errno: *unknown}]
  check: errno

- id: errno.x86.precise
  about: An event that only counts cannot be precise.
  events: cycles
  steps: [*work, {name: try, call: open, with: {precise_ip: 1}, errno: [EINVAL, EOPNOTSUPP]}]
  check: errno

- id: errno.x86.xmm
  about: Only a precise event has XMM registers, and only among those of the interrupt.
  events: "cycles:u"
  period: 1_000_000
  steps:
    - *work
    - {name: try, call: open, with: {sample_type: 0x40000, sample_regs_intr: 0x300000000}, errno: [EINVAL, EOPNOTSUPP]}
    - {name: try, call: open, with: {sample_type: 0x1000, sample_regs_user: 0x300000000}, errno: [EINVAL, EOPNOTSUPP]}
  check: errno

- id: errno.intel
  about: Intel's driver refuses what its counters and shared registers cannot do, and does what sysfs says.
  for_each:
    what:
      - {name: most-precise, events: "instructions:u", steps: [*work, {name: try, call: open-most-precise, errno: none}]}
      - {name: metrics, steps: [*work, {name: try, call: open-metrics, with: {least: 1, most: 98}, errno: none}]}
      # Branches at a period of 1 are BTS, which an event cannot turn into.
      - {name: branch-trace, events: "branches:u", steps: [*work, {name: try, call: period, with: {value: 1}, errno: EINVAL}]}
      # The LBR has one filter.
      - name: two-filters
        branch_filter: [any_call, u]
        steps:
          - *work
          - {name: try, call: open, with: {in_group: 1}, errno: none}
          - {name: try, call: open, with: {in_group: 1, branch_sample_type: 0x21}, errno: EINVAL}  # USER, ANY_RETURN
      - name: call-stack
        branch_filter: [stack, u]
        steps: [*work, {name: try, call: open, with: {branch_sample_type: 0x809}, errno: EINVAL}]  # USER, ANY, CALL_STACK
      - name: offcore
        events: "default_core/event=0xb7,umask=1,offcore_rsp=0x10001/u"
        period: []
        steps:
          - *work
          - {name: try, call: add-members, with: {value: 1, distinct: 1}, errno: none}
          - {name: try, call: add-members, with: {value: 2}, errno: none}
          - {name: try, call: add-members, with: {value: 2, distinct: 1}, errno: EINVAL}
          - {name: try, call: reschedule, errno: none}
          - {name: try, call: reschedule, with: {config1: 0x10002}, errno: none}
          - {name: try, call: reschedule, with: {config1: 0x10004}, errno: none}
      # A P-core gives the source of a load only in a group that mem-loads-aux leads.
      - name: load-source
        events: "default_core/mem-loads/pu"
        steps: [*work, {name: try, call: open, with: {sample_type: 0x8000}, errno: [none, ENODATA]}]
  events: "default_core/cpu-cycles/u"
  period: 1_000_000
  check: errno

- id: errno.amd.ibs
  about: IBS refuses the bits, filters and periods that it lacks.
  for_each: {unit: [op, fetch]}
  events: "ibs_$unit//"
  period: 1_000_000
  scope: system
  steps:
    - *work
    - {name: try, call: open, with: {config: 0x8000000000000000}, errno: EINVAL}
    - {name: try, call: open, with: {config: 0x1000}, errno: EINVAL}  # a second period
    - {name: try, call: open, with: {sample_period: 0}, errno: EINVAL}
    - {name: try, call: open, with: {exclude_host: 1}, errno: EINVAL}
    - {name: try, call: open, with: {exclude_guest: 1}, errno: EINVAL}
    - {name: try, call: open, with: {exclude_idle: 1}, errno: EINVAL}
    - {name: try, call: first-period, with: {sample_period: 0, config: 0x1000, least: 0x10000, most: 0x10000}, errno: none}
    - {name: try, call: first-period, with: {sample_period: 100_007, least: 100_000, most: 100_000}, errno: none}
  check: errno

- id: errno.amd.$what
  about: A call that a released driver of IBS has got wrong ends as it must.
  for_each:
    what:
      - {name: ibs-branches, steps: [*work, {name: try, call: open, with: {sample_type: 0x800, branch_sample_type: 8}, errno: EOPNOTSUPP}]}
      - {name: ibs-short-period, steps: [*work, {name: try, call: open, with: {sample_period: 128}, errno: EINVAL}]}
      - {name: ibs-short-config, steps: [*work, {name: try, call: open, with: {sample_period: 0, config: 8}, errno: EINVAL}]}
      - {name: ibs-odd-period, steps: [*work, {name: try, call: period, with: {value: 100_007}, errno: EINVAL}]}
      - {name: ibs-long-period, steps: [*work, {name: try, call: first-period, with: {sample_period: 0, config: 0x100000, least: 0x100000, most: 0x100000}, errno: none}]}
  events: "ibs_op//"
  period: 1_000_000
  scope: system
  check: errno

- id: errno.amd.precision
  about: IBS has no precise_ip of 3, and stands in for cycles and ops alone.
  events: "cycles:pp"
  period: 1_000_000
  scope: system
  steps:
    - *work
    - {name: try, call: open, with: {precise_ip: 3}, errno: EOPNOTSUPP}
    - {name: try, call: open, with: {config: 1}, errno: [ENOENT, EOPNOTSUPP]}
    - {name: try, call: open, with: {type: 4, config: 0x76}, errno: none}
    - {name: try, call: open, with: {type: 4, config: 0xc0}, errno: [ENOENT, EOPNOTSUPP]}
  check: errno

- id: errno.amd.ibs-group
  about: A group has room for one event of each IBS PMU.
  events: "ibs_op//"
  period: 1_000_000
  scope: system
  steps: [*work, {name: try, call: add-members, with: {software_leader: 1, value: 2}, errno: EINVAL}]
  check: errno

- id: errno.amd.ibs-period
  about: IOC_PERIOD refuses a period that is under IBS's least.
  events: "ibs_op//"
  period: 1_000_000
  scope: system
  steps: [*work, {name: try, call: period, with: {value: 16}, errno: EINVAL}]
  check: errno

- id: errno.amd.branch-filter
  about: A branch filter that LbrExtV2 lacks is refused.
  events: "cycles:u"
  period: 1_000_000
  branch_filter: [any, u]
  steps:
    - *work
    - {name: try, call: open, with: {branch_sample_type: 0x81}, errno: EOPNOTSUPP}   # USER, ABORT_TX
    - {name: try, call: open, with: {branch_sample_type: 0x801}, errno: EOPNOTSUPP}  # USER, CALL_STACK
  check: errno

- id: errno.arm.idle
  about: The PMU cannot leave out the idle task, so exclude_idle is refused.
  events: "cycles:u"
  steps: [*work, {name: try, call: open, with: {exclude_idle: 1}, errno: EOPNOTSUPP}]
  check: errno

- id: errno.arm
  about: The driver refuses the event that joins two counters, and what a task cannot read or count.
  for_each:
    what:
      - {name: chain, steps: [*work, {name: try, call: open, with: {config: 0x1e}, errno: EINVAL}]}
      - {name: chain-masked, steps: [*work, {name: try, call: open, with: {config: 0x1001e}, errno: EINVAL}]}
      - name: user-access
        events: "default_core/inst_retired,rdpmc/u"
        steps: [*work, {name: try, call: open, with: {pid: 0xffffffff, cpu: 0}, errno: [EINVAL, ENOENT]}]
      - {name: threshold, events: "default_core/inst_retired,threshold=0/u", steps: [*work, {name: try, call: open-over-threshold, errno: EINVAL}]}
      - {name: sw-incr, steps: [*work, {name: try, call: find-sw-incr, errno: none}]}
  events: "default_core/inst_retired/u"
  check: errno

- id: errno.arm.watchpoint
  about: A watchpoint that crosses a boundary of 8 bytes is refused.
  events: "mem:0x70000000/8:w:u"
  steps: [*work, {name: try, call: open, with: {bp_addr: 0x70000006, bp_len: 4}, errno: EINVAL}]
  check: errno

- id: errno.s390
  about: Each facility refuses the events, modes and fields that it lacks, and takes those that it has.
  for_each:
    what:
      - name: counting
        steps:
          - *work
          - {name: try, call: open, with: {exclude_user: 1}, errno: EOPNOTSUPP}
          - {name: try, call: open, with: {config: 5}, errno: ENOENT}  # branch-misses
          - {name: try, call: open, with: {config: 1, sample_period: 1_000_000}, errno: ENOENT}
      - {name: raw-modes, events: "cpum_cf/event=0/", steps: [*work, {name: try, call: open, with: {config: 2, exclude_kernel: 1}, errno: EOPNOTSUPP}]}
      - name: raw-user-mode
        events: "cpum_cf/event=0/"
        steps: [*work, {name: try, call: open, with: {exclude_kernel: 1}, errno: none}, {name: try, call: open, with: {config: 1, exclude_kernel: 1}, errno: none}]
      - {name: members, steps: [*work, {name: try, call: compare-members, with: {most: 0}, errno: none}]}
      - name: raw-numbers
        events: "cpum_cf/event=0/"
        steps:
          - *work
          - {name: try, call: open, with: {config: 2, exclude_hv: 1}, errno: EOPNOTSUPP}
          - {name: try, call: open, with: {config: 2, exclude_user: 1}, errno: EOPNOTSUPP}
          - {name: try, call: open, with: {config: 288}, errno: EINVAL}  # between two sets
          - {name: try, call: open, with: {config: 447}, errno: EINVAL}
          - {name: try, call: open, with: {config: 496}, errno: EINVAL}
          - {name: try, call: open, with: {config: 0x10000}, errno: ENOENT}
      # A set that is not authorised is refused, and one that opens must start.
      - name: other-sets
        events: "cpum_cf/event=0/"
        needs: {disposable: true}
        steps:
          - *work
          - {name: try, call: open, with: {config: 64, pid: 0, disabled: 0}, errno: [ENOENT, none]}
          - {name: try, call: open, with: {config: 128, pid: 0, disabled: 0}, errno: [ENOENT, none]}
          - {name: try, call: open, with: {config: 448, pid: 0, disabled: 0}, errno: [ENOENT, EOPNOTSUPP, none]}
          - *work
      - name: sampling
        period: 10_000_000
        steps:
          - *work
          - {name: try, call: open, with: {sample_type: 0x20}, errno: EOPNOTSUPP}  # CALLCHAIN
          - {name: try, call: open, with: {sample_type: 0x1000, sample_regs_user: 1}, errno: EOPNOTSUPP}
          - {name: try, call: open, with: {sample_type: 0x2000, sample_stack_user: 512}, errno: EOPNOTSUPP}
          - {name: try, call: open, with: {sample_type: 0x800, branch_sample_type: 8}, errno: EOPNOTSUPP}
          - {name: try, call: open, with: {type: 4, config: 0xb0001}, errno: ENOENT}
          - {name: try, call: open, with: {type: 4, config: 0xbd000}, errno: [EPERM, none]}  # diagnostic sampling
          - {name: try, call: count-samples, with: {type: 4, config: 0xb0000, exclude_idle: 1, exclude_hv: 1, least: 2}, errno: none}
          - {name: try, call: period, with: {value: 0x10000000000, pid: 0, disabled: 0}, errno: none}
          - {name: try, call: first-period, with: {freq: 1, sample_freq: 1000, least: 1_000_000, most: 10_000_000}, errno: none}
      - {name: problem-state, events: "cpum_cf/event=0/", steps: [*work, {name: try, call: open, with: {config: 32}, errno: none}]}
      - {name: raw-sampling, events: "cpum_cf/event=0/", steps: [*work, {name: try, call: open, with: {config: 2, sample_period: 1_000_000}, errno: ENOENT}]}
      - {name: rate-limit, period: 10_000_000, needs: {max_sample_rate: 2000},
         steps: [*work, {name: try, call: open, with: {sample_period: 200_000}, errno: EINVAL},
                 {name: try, call: period, with: {value: 200_000}, errno: EINVAL}]}
      - {name: registers, period: 10_000_000, steps: [*work, {name: try, call: open, with: {sample_type: 0x40000, sample_regs_intr: 1}, errno: EOPNOTSUPP}]}
  events: cycles
  check: errno
