# Each case names one source in several ways. Few events run at once, so that none is multiplexed.
- id: counts.modes
  about: User and kernel mode add up to both, and each leaves out the other, on every kind of counter.
  for_each: {event: [cycles, instructions]}
  # The first event gets the fixed counter, if there is one.
  events: "$event:k,$event:u,$event:uk"
  steps: &modes [&user {name: brstack, ms: 10}, {name: urandom, ms: 10}]
  check: same-count

- id: counts.user
  about: A count of user mode runs beside one of both modes, and leaves out the kernel.
  for_each: {event: [cycles, instructions]}
  events: "$event:u,$event:uk,$event:u"
  steps: *modes
  check: same-count

- id: counts.hypervisor
  about: Where the PMU has no mode for a hypervisor, exclude_hv changes nothing.
  for_each: {on: [x86, s390], event: [cycles, instructions]}
  events: "$event,$event:uk,$event:u,$event:uh"
  steps: *modes
  check: same-count

- id: counts.guest
  about: Where no guest runs, exclude_guest leaves out nothing, and exclude_host everything.
  # The second order shows whether a counter that counted for guests alone has kept that.
  for_each: {event: [cycles, {name: instructions, events: "$event:G,$event,$event:H"}]}
  events: "$event,$event:H,$event:G"
  steps: *modes
  check: same-count

- id: counts.$name
  about: An event counts the same by its generic name, by its name in sysfs and by its raw code.
  for_each:
    name:
      - {name: sysfs.x86.cycles, events: "cycles:u,default_core/cpu-cycles/u"}
      - {name: sysfs.x86.bus-cycles, events: "bus-cycles:u,default_core/bus-cycles/u"}
      - {name: sysfs.x86.branches, events: "branches:u,default_core/branch-instructions/u"}
      - {name: sysfs.arm.cycles, events: "cycles:u,default_core/cpu_cycles/u"}
      - {name: sysfs.arm.long-cycles, events: "default_core/cpu_cycles,long/u,cycles:u"}
      # The bits USR and OS are the driver's to set.
      - {name: raw.x86.rings, events: "instructions:u,r300c0:u"}
      - {name: sysfs.x86.instructions, events: "instructions:u,default_core/instructions/u"}
      - {name: sysfs.amd.ref-cycles, events: "ref-cycles:u,default_core/ref-cycles/u"}
      - {name: sysfs.arm.instructions, events: "instructions:u,default_core/inst_retired/u,r8:u"}
      # In each cycle fewer than 16 instructions retire.
      - {name: raw.intel.inverted, events: "cycles:u,default_core/event=0xc0,inv,cmask=16/u"}
      - {name: raw.intel.fixed, events: "instructions:u,default_core/event=0,umask=1/u"}
      - {name: raw.s390.cycles, events: "cycles,cpum_cf/event=0/"}
      - {name: raw.s390.instructions, events: "instructions,cpum_cf/event=1/"}
      - {name: raw.s390.user-cycles, events: "cycles:u,cpum_cf/event=32/u,cpum_cf/event=0/u"}
      - {name: raw.s390.user-instructions, events: "instructions:u,cpum_cf/event=33/u,cpum_cf/event=1/u"}
      - {name: cache.icelake.branches, events: &branches "branches:u,branch-loads:u"}
      - {name: cache.zen4.branches, events: *branches}
      - {name: cache.icelake.loads, events: "r81d0:u,L1-dcache-loads:u,dTLB-loads:u", steps: [{name: accesses, ms: 5}]}
      - {name: cache.icelake.stores, events: "r82d0:u,L1-dcache-stores:u,dTLB-stores:u", steps: [{name: accesses, ms: 5}]}
      - {name: modes.arm.chained, events: "default_core/inst_retired,long/k,default_core/inst_retired,long/u,instructions"}
      - {name: raw.amd.high-bits, events: "ref-cycles:u,r100000120:u"}
  steps: *modes
  check: same-count

# Nothing reads or switches a CPU's events meanwhile. The first gets the cycle counter, of 64 bits.
- id: counts.arm.beyond-width
  about: A counter of 32 bits loses nothing when it wraps.
  events: "default_core/cpu_cycles,long/,cycles"
  scope: system
  steps: [migrate, {name: spin, ms: 4400}]
  check: same-count

- id: counts.frozen
  about: Where the handler stops the PMU, a sample has one count for two like members, kernel mode included.
  for_each: {event: [cycles]}
  events: "{$event,$event}:S"
  period: $period
  workload: $brief
  fit_to_machine: true
  check: same-count

- id: counts.running
  about: read(2) of a running event is up to date, also where the PMU reloads its counter by itself.
  events: "instructions:ppu,instructions:u"
  raw_attr: {sample_period: 0x40000000}
  self_monitoring: true
  steps: [*user, *user]
  check: same-count

- id: counts.sampling
  about: An event that samples counts as one that does not, also where the PMU reloads its counter by itself.
  for_each:
    how:
      - {name: x86-plain, events: "cycles:u,cycles:u"}
      - intel-precise
      - {name: intel-large, raw_attr: {sample_period: 400_000, use_clockid: 0, clockid: 0}}
  events: "cycles:ppu,cycles:u"
  raw_attr: {sample_period: 400_000}
  steps: [*user, *user]
  check: same-count

# raw_attr makes the leader alone sample, and its samples do not read the member.
- id: counts.throttled
  about: A member that no sample reads loses nothing when its group is throttled.
  for_each: {event: [cycles, cpu-clock]}
  events: "{$event,$event}:u"
  raw_attr: {sample_period: 50_000}
  workload: $workload
  needs: {max_sample_rate: 2000, throttling: true}
  check: same-count
