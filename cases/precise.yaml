- id: precise.exact
  about: At each level of precision that the PMU takes, samples say that their address is exact.
  for_each:
    how:
      - {name: cycles-pp, events: "cycles:ppu"}
      - {name: cycles-ppp, events: "cycles:pppu"}
      - {name: instructions-ppp, events: "instructions:pppu"}
      # perf's default, which IBS takes only with both modes.
      - {name: cycles-highest, events: "cycles:P"}
      # Before Linux 6.2, IBS takes no event on a task.
      - {name: system-wide, events: "cycles:pp", scope: system}
  frequency: 1000
  workload: {name: brstack, ms: 60}
  check: precision

# IBS takes periods in multiples of 16.
- id: precise.sweep
  about: Precise samples x period meets an independent count.
  for_each:
    how:
      - {name: cycles-ppp, events: "cycles:pppu"}
      - {name: instructions-ppp, events: "instructions:pppu"}
      - {name: system-wide, events: "cycles:p", scope: system, steps: [migrate, {name: brstack, ms: 40}]}
      # On perf's own clock, PEBS interrupts only when its buffer is full.
      - {name: large, events: "cycles:ppu", raw_attr: {use_clockid: 0, clockid: 0}}
  period: [1_000_000, 200_000]
  steps: [{name: brstack, ms: 40}]
  fit_to_machine: true
  check: sample-count

# config2 is the term swfilt, which older kernels do not name.
- id: precise.user.ibs
  about: With its filter in software, IBS gives samples of the workload's user mode alone.
  events: "ibs_op/config2=1/u"
  frequency: 2000
  steps: [{name: brstack, ms: 30}, {name: syscalls, ms: 30}]
  check: sample-address

- id: precise.user.$how
  about: IBS samples the mode that is asked for, at addresses and with branch targets that are in some code.
  for_each:
    how:
      - {name: ibs-op, events: "ibs_op/config2=1/u"}
      - {name: ibs-fetch, events: "ibs_fetch/config2=1/u", period: 8000}
      - {name: ibs-kernel, events: "ibs_op/config2=1/k", sample: raw}
  period: 96_000
  steps: [{name: brstack, ms: 5}, {name: syscalls, ms: 100}]
  check: sample-address

# About one op in a hundred is the SYSCALL, whose interrupt finds the kernel's registers.
- id: precise.user.$field
  about: A user-only sample of IBS has no address of the kernel's among its registers or in its raw data.
  for_each: {field: [{name: ibs-registers, sample: [regs_intr, regs_user]}, {name: ibs-raw, sample: raw}]}
  events: "ibs_op/config2=1/u"
  period: 48_000
  workload: {name: syscalls, ms: 300}
  check: kernel-address

- id: precise.x86.data
  about: A precise sample of a load or a store has the address, the kind and the latency of that access.
  for_each:
    how:
      - {name: intel-loads, events: "r81d0:ppu"}
      - {name: intel-stores, events: "r82d0:ppu"}
      - {name: intel-large, events: "r81d0:ppu", sample: [addr, data_src, regs_intr], raw_attr: {use_clockid: 0, clockid: 0}}
      - {name: intel-address, events: "r82d0:ppu", sample: addr}
      - {name: intel-physical, events: "r81d0:ppu", sample: [phys_addr, data_page_size]}
      - {name: intel-source, events: "r82d0:ppu", sample: data_src}
      - {name: intel-physical-alone, events: "r81d0:ppu", sample: phys_addr}
      - {name: intel-page-size, events: "r81d0:ppu", sample: data_page_size}
      - {name: intel-weight, events: "default_core/mem-loads/ppu", sample: weight}
      - {name: intel-latency, events: "default_core/mem-loads/ppu", sample: [addr, weight, data_src]}
      - {name: intel-latencies, events: "default_core/mem-loads/ppu", sample: [addr, weight_struct]}
      - {name: amd-ibs, events: "cycles:pp", period: 200_000}
      - {name: amd-physical, events: "cycles:pp", period: 200_000, sample: phys_addr}
      - {name: amd-source, events: "cycles:pp", period: 200_000, sample: data_src}
      - {name: amd-address, events: "cycles:pp", period: 200_000, sample: addr}
  period: 20_003
  sample: [addr, phys_addr, data_page_size, data_src]
  self_monitoring: true
  steps: [migrate, {name: accesses, ms: 15}]
  fit_to_machine: true
  check: precise-data

- id: precise.callchain
  about: A precise sample's call chain goes up through brstack's real callers.
  events: "cycles:pp"
  period: 256_000
  sample: callchain
  workload: {name: brstack, ms: 40}
  fit_to_machine: true
  check: call-chain

- id: precise.x86.content
  about: A precise sample has its own instruction's address and registers.
  for_each:
    how:
      - {name: p, events: "cycles:p"}
      - {name: pp, events: "cycles:pp", sample: [regs_intr, raw]}
      - {name: highest, events: "cycles:P"}
      - {name: flags, events: "cycles:pp", raw_attr: {sample_regs_intr: 0xff03ff}}
      # On perf's own clock, PEBS keeps its records until its buffer is full.
      - {name: intel-large, raw_attr: &large {use_clockid: 0, clockid: 0}}
      - {name: intel-large-user, sample: regs_user, raw_attr: *large}
      - {name: intel-xmm, raw_attr: {sample_regs_intr: 0xffffffff00ff01ff}}
      - {name: intel-everything, sample: [regs_intr, addr, weight, transaction], branch_filter: [any, u], raw_attr: {sample_regs_intr: 0xffffffff00ff01ff}}
      - {name: intel-user-segments, sample: regs_user, raw_attr: {<<: *large, sample_regs_user: 0xff0dff}}
      - {name: intel-large-flags, raw_attr: {<<: *large, sample_regs_intr: 0xff03ff}}
      - {name: amd-no-access, events: "cycles:pp", sample: [regs_intr, addr, data_src]}
      - {name: amd-user, events: "cycles:pp", sample: regs_user}
      - {name: amd-stack, events: "cycles:pp", sample: [regs_intr, stack_user]}
      - {name: intel-segments, raw_attr: {<<: *large, sample_regs_intr: 0xff0dff}}
  events: "cycles:ppu"
  period: 200_000
  sample: regs_intr
  self_monitoring: true
  steps: [migrate, {name: markers, ms: 15}]
  fit_to_machine: true
  check: precise-content

- id: precise.intel.motion
  about: A running PEBS event loses no record when it is stopped, or another joins it.
  for_each:
    how:
      - {name: disable, raw_attr: *large, steps: [migrate, &some {name: brstack, ms: 12}, disable, *some, enable, *some]}
      - {name: period, raw_attr: *large, steps: [migrate, *some, {name: set-period, period: 500_000}, *some, *some]}
      - {name: refresh, steps: [disable, {name: refresh, overflows: 16}, *some, *some]}
      - {name: together, events: "cycles:ppu,cycles:ppu", self_monitoring: false, steps: [*some]}
      - {name: general-counters, events: "branches:ppu,branches:ppu,instructions:ppu", period: 20_000, steps: [migrate, *some]}
      - {name: every-counter, events: &six "branches:ppu,branches:ppu,branches:ppu,branches:ppu,branches:ppu,branches:ppu", period: 20_000, steps: [migrate, *some]}
      - {name: every-counter-large, events: *six, period: 20_000, raw_attr: *large, steps: [migrate, *some]}
      - {name: one-leaves, events: "cycles:ppu,cycles:ppu", raw_attr: *large, steps: [migrate, *some, {name: disable-event, event: 1}, *some]}
      - {name: moved, events: "instructions:ppuD", period: 50_000, steps: [migrate, *some, {name: open-neighbour, with: {pinned: 0, precise_ip: 3, sample_period: 0x40000000}}, *some, close-neighbours, *some]}
      # Large records fill the buffer several times in one stay on the CPU.
      - {name: fills, sample: regs_intr, raw_attr: *large, period: 50_000, steps: [migrate, {name: brstack, ms: 30}]}
      - name: larger-record
        events: "cycles:ppuD"
        raw_attr: *large
        steps: [migrate, *some, {name: open-neighbour, with: {pinned: 0, wakeup_events: 1, sample_type: 0x40000, sample_regs_intr: 1, sample_period: 10_000_000}},
                *some, close-neighbours, *some]
      # wakeup_events rules out the automatic reload, and calls for an interrupt at each record.
      # A context switch sets the threshold afresh, so the event joins three times.
      - name: joins-large
        wakeup_events: 1000
        steps: [migrate, disable, &reloading {name: open-neighbour, with: {<<: *large, pinned: 1, wakeup_events: 0, sample_period: 10_000_000}}, *some,
                enable, *some, disable, enable, *some, disable, enable, *some]
      - {name: after-reload, events: "instructions:pppu", wakeup_events: 1000, steps: [migrate, disable, *reloading, *some, close-neighbours, enable, *some]}
  events: "cycles:ppu"
  period: 250_000
  self_monitoring: true
  fit_to_machine: true
  check: continuity

- id: precise.intel.switches
  about: The records that large PEBS holds at a context switch go to the task that they are of.
  events: "cycles:ppu"
  period: 200_000
  raw_attr: *large
  scope: system
  steps: [migrate, {name: brstack, ms: 20, nap: 1000}]
  fit_to_machine: true
  check: sample-origin

- id: precise.intel.branches
  about: An event has its branch stacks beside a precise one that asks for other parts of the record.
  for_each:
    how:
      - {name: precise, events: "cycles:ppu",
         steps: [{name: open-neighbour, with: {sample_type: 0x40000, sample_regs_intr: 1, branch_sample_type: 0}}, &branches {name: brstack, ms: 60}]}
      - {name: plain, steps: [{name: open-neighbour, with: {precise_ip: 2, sample_freq: 10}}, *branches]}
  events: "cycles:u"
  branch_filter: [any, u]
  frequency: 1000
  check: branch-empty

- id: precise.amd.ibs
  about: IBS samples ops, and cycles at a period above 2^20, also while it samples fetches.
  for_each:
    how:
      - {name: ops, events: "r00c1:p", period: 100_000}
      - {name: long-period, events: "cycles:p", period: 2_400_000, workload: {name: brstack, ms: 100}}
      - {name: with-fetch, events: "cycles:p,ibs_fetch//", period: 32_000, raw_attr: {sample_period: 800_000}, fit_to_machine: false}
      - {name: long-fetch, events: "cycles:p,ibs_fetch//", period: 2_400_000, workload: {name: brstack, ms: 100}}
  workload: {name: brstack, ms: 60}
  fit_to_machine: true
  check: continuity

- id: precise.amd.motion
  about: IBS samples at the period in force, whatever is done to it while it runs.
  for_each:
    how:
      - {name: disable, steps: [*some, disable, *some, enable, *some]}
      - {name: filtered, events: "cycles:pu", raw_attr: {config2: 1}, sample: [raw, addr], steps: [{name: accesses, ms: 12}, *some]}
      - {name: period, raw_attr: {sample_type: 0x10187}, steps: [*some, {name: set-period, period: 1_024_000}, {name: brstack, ms: 30}]}
      - {name: refresh, steps: [disable, &refresh {name: refresh, overflows: 16}, *some, *some, *refresh, *some]}
  events: "cycles:p"
  period: 512_000
  self_monitoring: true
  check: continuity

- id: precise.user.intel-large
  about: The samples that a context switch drains have their own address and mode, and not the drain's.
  events: "cycles:ppu"
  period: 200_000
  raw_attr: *large
  workload: {name: brstack, ms: 20, nap: 1000}
  fit_to_machine: true
  check: sample-address

- id: precise.user.modes
  about: A precise event with :u is refused, or has no sample of the kernel.
  events: "cycles:pu"
  period: 256_000
  steps: [*some, {name: zeroes, ms: 15}]
  fit_to_machine: true
  check: sample-address
