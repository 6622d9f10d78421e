# A task samples itself with a copy of the case's event, and one number that it finds has its bounds.
- id: truth.pid-namespace
  about: In a PID namespace, a task's samples have the pid and tid that it has there.
  for_each: {event: [cycles, cpu-clock]}
  events: "$event:u"
  period: 2_000_000
  steps: [&work {name: loop, count: 2}, {name: try, call: sample-own-pid, with: {pid_namespace: 1, most: 0}, errno: none}]
  check: errno

- id: truth.inherited-pid
  about: A task that was forked inside a PID namespace is sampled with the pid that the event's opener sees.
  for_each: {event: [cycles, cpu-clock]}
  events: "$event:u"
  period: 2_000_000
  steps: [*work, {name: try, call: sample-inner-task, with: {most: 0}, errno: none}]
  check: errno

- id: truth.guest
  about: Where no guest runs, an event samples with exclude_guest, and not with exclude_host.
  for_each: {event: [cycles]}
  events: "$event:u"
  period: 2_000_000
  steps:
    - *work
    - {name: try, call: count-samples, with: {exclude_guest: 1, least: 2}, errno: none}
    - {name: try, call: count-samples, with: {exclude_host: 1, most: 0}, errno: none}
    - {name: try, call: count-samples, with: {exclude_host: 1, exclude_guest: 1, most: 0}, errno: none}
    - {name: try, call: count-samples, with: {exclude_user: 1, exclude_hv: 1, most: 0}, errno: none}
  check: errno

- id: truth.exit
  about: A task that has given up its memory has no user registers to sample.
  for_each: {scope: [task, system]}
  events: "mmap:exit_mmap"
  period: 1
  scope: $scope
  sample: regs_user
  steps: [*work, {name: try, call: sample-exit, with: {most: 0}, errno: none}]
  check: errno

- id: truth.uprobe-page
  about: The page that a uretprobe maps into a task holds nothing of its last user.
  events: "uretprobe:u"
  steps: [*work, {name: try, call: read-uprobe-page, with: {most: 0}, errno: none}]
  check: errno

- id: truth.amd.physical
  about: The raw data of IBS has no physical address for an ordinary user.
  events: "ibs_op/config2=1/u"
  period: 400_000
  sample: raw
  steps:
    - *work
    - {name: try, call: sample-physical, with: {as_nobody: 1, paranoid: 2, most: 0}, errno: none}
  check: errno

- id: records.deferred
  about: A CPU's event that defers its call chains gets their records, also if it asks for no others.
  events: cpu-clock
  period: 982_000
  scope: system
  sample: callchain
  raw_attr: {defer_callchain: 1, defer_output: 1}
  steps: [*work, {name: try, call: defer-chains, with: {least: 1}, errno: none}]
  check: errno

- id: records.two-readers
  about: One event's build ids do not get into another's records of the same mapping.
  events: "dummy:u"
  period: 1
  attr: [mmap, mmap2, build_id]
  steps: [*work, {name: try, call: map-for-two, with: {most: 0}, errno: none}]
  check: errno

- id: branch.fresh.x86
  about: A new event's branch stacks have nothing from before it was opened.
  events: "cycles:u"
  period: 400_000
  branch_filter: [any_call, u]
  steps: [*work, {name: try, call: sample-after-another, with: {most: 0}, errno: none}]
  check: errno

- id: motion.turns
  about: Two like events sample at one rate while they run, also where the PMU has room for only one.
  for_each:
    event: [cycles, {name: amd-ibs-op, events: "ibs_op//", scope: system}, {name: amd-ibs-fetch, events: "ibs_fetch//", scope: system, period: 80_000}]
  events: "$event:u"
  period: 800_000
  steps: [*work, {name: try, call: sample-in-turns, with: {least: 50}, errno: none}]
  check: errno

# Arm's overflow waits while interrupts are off. x86's is an NMI, which is never that late.
- id: motion.flood.arm
  about: An event goes on sampling after its interrupts have come more than a period late.
  events: cycles
  period: 100_000_000
  steps: [*work, {name: try, call: sample-after-flood, with: {sample_period: 200, least: 1}, errno: none}]
  needs: {max_sample_rate: 2000, disposable: true}
  check: errno

- id: wakeup.running
  about: A precise event wakes its reader after wakeup_events samples, and not when the PMU's buffer is full.
  for_each: {event: [cycles-precise]}
  events: $event
  period: 32_000
  wakeup_events: 3
  raw_attr: {use_clockid: 0, clockid: 0}
  steps: [*work, {name: try, call: poll-running, errno: none}]
  check: errno

- id: frequency.start.intel
  about: Frequency mode begins with a period that is near the right one, and not with a burst of samples.
  events: "cycles:u"
  frequency: 1000
  steps: &start [*work, {name: try, call: first-period, with: {least: 10_000, most: 10_000_000}, errno: none}]
  check: errno

- id: frequency.start.intel-other
  about: An event that is rarer than cycles, or that the driver does not know, begins with a period above 1 too.
  for_each:
    event:
      - instructions
      - branches
      - {name: cache, events: "L1-dcache-loads:u"}
      - {name: raw, events: "rc0:u", steps: [*work, {name: try, call: first-period, with: {least: 16, most: 10_000_000}, errno: none}]}
  events: "$event:u"
  frequency: 1000
  steps: *start
  check: errno

- id: motion.bystander
  about: A counter goes on whatever is done to another event, and whatever that one's driver has to stop.
  for_each:
    beside:
      - cycles
      - {name: cycles-precise, events: "cycles:p", period: 0x40000000}
      - {name: intel-large, events: "cycles:ppu", raw_attr: {use_clockid: 0, clockid: 0}}
      - {name: branches, branch_filter: [any, u]}
      - {name: x86-interrupted, events: "cycles:p", period: 0x4000000,
         steps: [*work, {name: try, call: count-beside, with: {second: 1, least: 99}, errno: none}]}
  events: "cycles:u"
  period: 800_000
  steps: [*work, {name: try, call: count-beside, with: {least: 99}, errno: none}]
  check: errno

- id: motion.throttled-period
  about: IOC_PERIOD starts an event that is throttled, and the kernel logs nothing.
  for_each: {event: [{name: x86, period: 48_000}, {name: arm, period: 48_000}, {name: x86-precise, events: "cycles:p", period: 48_000}, s390]}
  events: cycles
  period: 3_000_000
  steps: [*work, {name: try, call: change-throttled, with: {least: 1}, errno: none}]
  needs: {max_sample_rate: 2000, disposable: true}
  check: errno

- id: throttle.amd.discarded
  about: The interrupts whose samples IBS's filter discards are throttled too.
  events: "ibs_op/config2=1/k"
  period: 48_000
  steps: [*work, {name: try, call: count-throttles, with: {least: 1}, errno: none}]
  needs: {max_sample_rate: 2000}
  check: errno

- id: counts.sampler
  about: A PMU that only samples gives a count that meets a plain counter's, also of the samples that it leaves out.
  for_each:
    pmu:
      - {name: amd-ibs, events: "cycles:p", scope: system}
      - name: s390
        steps:
          - *work
          - &own {name: try, call: count-against-plain, with: {least: 85, most: 115}, errno: none}
          - {name: try, call: count-against-plain, with: {exclude_user: 1, least: 85, most: 115}, errno: none}
  events: cycles
  period: 2_203_200
  steps: [*work, disable, *own]
  check: errno

- id: counts.reload.modelled
  about: A sampling member counts exactly what its leader does, also where the PMU reloads its counter.
  for_each:
    how:
      - x86-plain
      - {name: intel-fixed, events: "instructions:pppu"}
      - {name: intel-large, events: "instructions:pppu", raw_attr: {use_clockid: 0, clockid: 0}}
      - {name: intel-general, events: "branches:ppu", period: 20_011}
  events: "instructions:u"
  period: 40_009
  steps: [*work, {name: try, call: count-against-leader, with: {most: 10}, errno: none}]
  check: errno

- id: precise.icelake.buffer
  about: PEBS keeps its records until its buffer is full, unless they need something from the interrupt.
  events: "cycles:ppu"
  period: 60_000
  steps:
    - *work
    - {name: try, call: count-undrained, with: {value: 500_000, least: 80}, errno: none}
    - {name: try, call: count-undrained, with: {value: 500_000, use_clockid: 0, clockid: 0, sample_type: 7, most: 50}, errno: none}
    - {name: try, call: count-undrained, with: {value: 50_000, use_clockid: 0, clockid: 0, sample_type: 0x807, branch_sample_type: 9, most: 50}, errno: none}
    # A record lacks the user's registers in the kernel, a call chain and a stack. With kernel mode, the stop itself has samples.
    - {name: try, call: count-undrained, with: {<<: &unbatched {value: 400_000, use_clockid: 0, clockid: 0, least: 50}, sample_type: 0x1003, sample_regs_user: 1, exclude_kernel: 0}, errno: none}
    - {name: try, call: count-undrained, with: {<<: *unbatched, sample_type: 0x23}, errno: none}
    - {name: try, call: count-undrained, with: {<<: *unbatched, sample_type: 0x2003, sample_stack_user: 8}, errno: none}
  check: errno

- id: precise.icelake.exact
  about: A precise_ip of 1 gives the address after the instruction, and one of 2 its own, with no other field.
  events: "cycles:u"
  period: 200_000
  steps:
    - *work
    - {name: try, call: count-exact, with: {precise_ip: 1, sample_type: 1, most: 0}, errno: none}
    - {name: try, call: count-exact, with: {precise_ip: 1, sample_type: 5, most: 0}, errno: none}
    - {name: try, call: count-exact, with: {precise_ip: 2, sample_type: 1, least: 90}, errno: none}
  check: errno

- id: truth.interrupts
  about: /proc/interrupts counts the PMU's interrupts.
  for_each: {event: [x86, {name: amd-ibs, events: "ibs_op//", scope: system}]}
  events: "cycles:u"
  period: 800_000
  steps: [*work, disable, {name: try, call: count-interrupts, text: PMI, with: {least: 90}, errno: none}]
  check: errno

# The sampling facility shares its interrupt with the counting one, which must not be needed.
- id: wakeup.running.s390
  about: A full block wakes its reader while the event runs, also after a counter has come and gone.
  events: cycles
  period: 600_000
  wakeup_events: 40
  steps:
    - *work
    - &woken {name: try, call: poll-running, with: {value: 6_000_000}, errno: none}
    - {name: try, call: open, with: {sample_period: 0}, errno: none}
    - *woken
  needs: {whole_blocks: true}
  check: errno

- id: motion.shuffle
  about: Each of several unlike events keeps its count, its samples and its page, whatever is done to the others.
  for_each:
    beside:
      - {name: counters, period: []}
      - x86
      - {name: x86-precise, events: "cycles:pu"}
      - {name: intel-large, events: "cycles:ppu", raw_attr: {use_clockid: 0, clockid: 0}}
      - {name: x86-branches, branch_filter: [any, u]}
      - name: arm
        period: 100_000
        needs: {user_access: true}
        steps:  # with the format bits long and rdpmc
          - *work
          - {name: try, call: shuffle, with: {value: 1, format_bits: 3, most: 0x10000000000}, errno: none}
          - {name: try, call: shuffle, with: {value: 2, most: 0x10000000000}, errno: none}
  events: "cycles:u"
  period: 400_000
  steps:
    - *work
    - {name: try, call: shuffle, with: {value: 1, most: 0x10000000000}, errno: none}
    - {name: try, call: shuffle, with: {value: 2, most: 0x10000000000}, errno: none}
  check: errno

- id: throttle.resumes
  about: The tick starts a throttled event again, with no context switch in between.
  for_each: {event: [{name: x86, period: 48_000}, {name: arm, period: 48_000}, {name: x86-precise, events: "cycles:p", period: 48_000}, s390]}
  events: cycles
  period: 3_000_000
  steps: [*work, {name: try, call: outlast-throttle, errno: none}]
  needs: {max_sample_rate: 2000}
  check: errno

- id: ring.page-sampling
  about: The page of an event that no task can read in the PMU follows its samples, and has its count at the stop.
  for_each:
    pmu:
      - {name: amd-ibs, events: "cycles:p", period: 400_000}
      - {name: s390, needs: {whole_blocks: true}}
  events: cycles
  period: 600_000
  steps: [*work, {name: try, call: page-offset, with: {value: 40, least: 50, most: 100}, errno: none}]
  check: errno

- id: precise.intel.times
  about: Each sample of large PEBS has the time of its own record, and not that of the drain.
  events: "cycles:ppu"
  period: 100_000
  raw_attr: {use_clockid: 0, clockid: 0}
  steps: [*work, {name: try, call: time-samples, with: {value: 1_000_000, least: 70, most: 130}, errno: none}]
  check: errno

- id: motion.each-counter
  about: Each counter that a pinned event can have samples what it counts.
  for_each:
    on:
      - x86
      - {name: x86-instructions, events: "instructions:u", period: 100_000}
      - {name: intel-precise, events: "instructions:ppu", period: 100_000}
      - {name: intel-large, events: "cycles:ppu", raw_attr: {use_clockid: 0, clockid: 0}}
      - {name: intel-reference, events: "ref-cycles:u", period: 400_000}
      - {name: arm, period: 400_000}
  events: "cycles:u"
  period: 1_000_000
  steps: [*work, {name: try, call: sample-on-each, with: {most: 25}, errno: none}]
  check: errno
