# What a driver must offer on a CPU that is known to have it. Any other case skips if its event is
# refused, so each of these has an event that always opens, and tries the rest. A profile skips the
# ids that name another CPU.
- id: offers.icelake.precise
  about: Cycles, instructions and the accesses to memory can be precise, with each part of a record.
  events: "cycles:u"
  period: 1_000_000
  steps:
    - &work {name: loop, count: 2}
    - {name: try, call: open, with: {precise_ip: 1}, errno: none}
    - {name: try, call: open, with: {precise_ip: 2}, errno: none}
    - {name: try, call: open, with: {precise_ip: 3}, errno: none}
    - {name: try, call: open, with: {precise_ip: 3, type: 4, config: 0xc0}, errno: none}
    - {name: try, call: open, with: {precise_ip: 2, type: 4, config: 0xc4}, errno: none}
    - {name: try, call: open, with: {precise_ip: 2, type: 4, config: 0x81d0, sample_type: 0x8008}, errno: none}  # ADDR, DATA_SRC
    - {name: try, call: open, with: {precise_ip: 2, type: 4, config: 0x82d0, sample_type: 0x8008}, errno: none}
    - {name: try, call: open, with: {precise_ip: 2, type: 4, config: 0x1cd, config1: 3, sample_type: 0x4008}, errno: none}  # ADDR, WEIGHT
    - {name: try, call: open, with: {precise_ip: 2, sample_type: 0x40000, sample_regs_intr: 0xffffffff00ff01ff}, errno: none}  # XMM registers
    - {name: try, call: open, with: {precise_ip: 2, sample_type: 0x800, branch_sample_type: 9}, errno: none}
    - {name: try, call: open, with: {precise_ip: 2, freq: 1, sample_freq: 1000}, errno: none}
    - {name: try, call: open, with: {precise_ip: 2, sample_period: 128}, errno: none}
    - {name: try, call: open, with: {type: 4, config: 0x1b00, precise_ip: 1}, errno: [EINVAL, EOPNOTSUPP]}  # the LBR's own event, which has no counter
  check: errno

- id: offers.icelake.branches
  about: The LBR takes each kind of branch that it can filter.
  events: "cycles:u"
  period: 1_000_000
  steps:
    - *work
    - {name: try, call: open, with: {sample_type: 0x800, branch_sample_type: 9}, errno: none}  # ANY
    - {name: try, call: open, with: {sample_type: 0x800, branch_sample_type: 0xa}, errno: none}  # KERNEL, ANY
    - {name: try, call: open, with: {sample_type: 0x800, branch_sample_type: 0x11}, errno: none}  # ANY_CALL
    - {name: try, call: open, with: {sample_type: 0x800, branch_sample_type: 0x21}, errno: none}  # ANY_RETURN
    - {name: try, call: open, with: {sample_type: 0x800, branch_sample_type: 0x41}, errno: none}  # IND_CALL
    - {name: try, call: open, with: {sample_type: 0x800, branch_sample_type: 0x401}, errno: none}  # COND
    - {name: try, call: open, with: {sample_type: 0x800, branch_sample_type: 0x801}, errno: none}  # CALL_STACK
    - {name: try, call: open, with: {sample_type: 0x800, branch_sample_type: 0x1001}, errno: none}  # IND_JUMP
    - {name: try, call: open, with: {sample_type: 0x800, branch_sample_type: 0x2001}, errno: none}  # CALL
    - {name: try, call: open, with: {sample_type: 0x800, branch_sample_type: 0x3c009}, errno: none}  # NO_FLAGS, NO_CYCLES, TYPE_SAVE, HW_INDEX
    - {name: try, call: open, with: {sample_type: 0x800, branch_sample_type: 0x80009}, errno: EINVAL}  # COUNTERS
  check: errno

- id: offers.icelake.plain
  about: Counters take the periods, frequencies and caches that they have, and no more.
  events: "cycles:u"
  period: 1_000_000
  steps:
    - *work
    - {name: try, call: open, with: {sample_period: 2}, errno: none}
    - {name: try, call: open, with: {sample_period: 0x7fffffffffffffff}, errno: none}
    - {name: try, call: open, with: {type: 0, config: 4, freq: 1, sample_freq: 1}, errno: none}  # A period of 1 would be BTS.
    - {name: try, call: open, with: {type: 0, config: 4, sample_period: 1, exclude_kernel: 0}, errno: [EOPNOTSUPP, ENOENT]}
    - {name: try, call: open, with: {type: 0, config: 9}, errno: none}
    - {name: try, call: open, with: {type: 3, config: 0}, errno: none}
    - {name: try, call: open, with: {type: 3, config: 0x100}, errno: none}
    - {name: try, call: open, with: {type: 3, config: 0x10002}, errno: none}
    - {name: try, call: open, with: {type: 3, config: 0x200}, errno: ENOENT}  # prefetches of the first data cache
    - {name: try, call: open, with: {type: 3, config: 0x101}, errno: EINVAL}
    - {name: try, call: open, with: {aux_output: 1}, errno: [EINVAL, EOPNOTSUPP]}
  check: errno

- id: offers.icelake.any-thread
  about: Only a user who may watch whole CPUs can count the other thread of a core.
  events: "cycles:u"
  steps:
    - *work
    - {name: try, call: open, with: {type: 4, config: 0x20003c, pid: 0, as_nobody: 1, paranoid: 1}, errno: [EACCES, EPERM]}
  check: errno

- id: offers.icelake.constraints
  about: Events that can have only the first four counters get those, whichever event comes first.
  events: "rc4:u"
  steps:
    - *work
    - {name: try, call: add-members, with: {pid: 0, value: 7, others: 4, other_config: 0x81d0, runs: 1}, errno: none}
    - {name: try, call: add-members, with: {pid: 0, config: 0x81d0, value: 7, others: 4, other_config: 0xc4, runs: 1}, errno: none}
    # A fixed counter makes room for a ninth event.
    - {name: try, call: add-members, with: {pid: 0, value: 8, others: 1, other_config: 0xc0, runs: 1}, errno: none}
    - {name: try, call: add-members, with: {pid: 0, value: 8, others: 1, other_config: 0x3c, runs: 1}, errno: none}
    - {name: try, call: add-members, with: {pid: 0, value: 8, others: 1, other_config: 0x300, runs: 1}, errno: none}
    - {name: try, call: add-members, with: {value: 8}, errno: EINVAL}
    - {name: try, call: add-members, with: {value: 5, others: 5, other_config: 0x81d0}, errno: EINVAL}
    - {name: try, call: add-members, with: {config: 0x82d0, value: 4}, errno: EINVAL}
    - {name: try, call: add-members, with: {config: 0x81d0, precise_ip: 2, sample_period: 1_000_000, value: 3}, errno: none}
    - {name: try, call: add-members, with: {config: 0x81d0, precise_ip: 2, sample_period: 1_000_000, value: 4}, errno: EINVAL}
    - {name: try, call: add-members, with: {config: 0x82d0, precise_ip: 2, sample_period: 1_000_000, value: 3}, errno: none}
    - {name: try, call: add-members, with: {config: 0x82d0, precise_ip: 2, sample_period: 1_000_000, value: 4}, errno: EINVAL}
    - {name: try, call: add-members, with: {config: 0x1d1, precise_ip: 2, sample_period: 1_000_000, value: 3}, errno: none}
    - {name: try, call: add-members, with: {config: 0x1d1, precise_ip: 2, sample_period: 1_000_000, value: 4}, errno: EINVAL}
    - {name: try, call: add-members, with: {config: 0xc4, precise_ip: 2, sample_period: 1_000_000, value: 7}, errno: none}
    - {name: try, call: add-members, with: {config: 0xc0, precise_ip: 3, sample_period: 1_000_000, value: 1}, errno: EINVAL}  # It needs the first fixed counter.
  check: errno

- id: offers.icelake.latency
  about: The load latency event has one threshold of 16 bits, and takes only slower loads.
  events: "rc4:u"
  period: 20_003
  steps:
    - *work
    - {name: try, call: count-samples, with: {config: 0x1cd, precise_ip: 2, config1: 0xffff, most: 0}, errno: none}
    - {name: try, call: count-samples, with: {config: 0x1cd, precise_ip: 2, config1: 3, sample_period: 2003, least: 1}, errno: none}
    - {name: try, call: open, with: {config: 0x1cd, precise_ip: 2, config1: 0x10003}, errno: EINVAL}
    - {name: try, call: add-members, with: {config: 0x1cd, precise_ip: 2, config1: 3, value: 1}, errno: none}
    - {name: try, call: add-members, with: {config: 0x1cd, precise_ip: 2, config1: 3, value: 1, distinct: 1}, errno: EINVAL}
  check: errno

- id: offers.icelake.offcore
  about: The offcore registers take the bits that they have, and a cache event sets them.
  events: "r1b7:u"
  steps:
    - *work
    - {name: try, call: open, with: {config1: 0x10001}, errno: none}
    - {name: try, call: open, with: {config: 0x1bb, config1: 0x10001}, errno: none}
    - {name: try, call: open, with: {config1: 0x4000000000010001}, errno: EINVAL}
    - {name: try, call: open, with: {config: 0x1bb, config1: 0x4000000000010001}, errno: EINVAL}
    - {name: try, call: add-members, with: {pid: 0, config1: 0x10001, value: 1, distinct: 1, runs: 1}, errno: none}
    - {name: try, call: add-members, with: {type: 3, config: 2, value: 1, others: 1, other_config: 0x10002}, errno: none}  # loads from the last cache, and their misses
  check: errno

- id: offers.icelake.page
  about: The page of a running event offers rdpmc and the timer, but no counter of large PEBS.
  events: "cycles:u"
  period: 1_000_000
  steps:
    - *work
    - {name: try, call: page-capabilities, with: {value: 4, least: 4}, errno: none}  # cap_user_rdpmc
    - {name: try, call: page-index, with: {least: 1}, errno: none}
    - {name: try, call: page-width, with: {least: 48, most: 48}, errno: none}
    - {name: try, call: page-capabilities, with: {precise_ip: 2, sample_type: 3, use_clockid: 0, clockid: 0, value: 4, most: 0}, errno: none}
    - {name: try, call: page-index, with: {precise_ip: 2, sample_type: 3, use_clockid: 0, clockid: 0, most: 0}, errno: none}
    - {name: try, call: page-index, with: {precise_ip: 2, sample_type: 3, use_clockid: 0, clockid: 0, wakeup_events: 1, least: 1}, errno: none}
    - {name: try, call: page-index, with: {type: 4, config: 0x81d0, least: 1, most: 4}, errno: none}
  check: errno

- id: offers.modelled.x86-timer
  about: The page tells how to turn the CPU's timer into the times of the records.
  events: "cycles:u"
  steps:
    - *work
    - {name: try, call: page-capabilities, with: {use_clockid: 0, clockid: 0, value: 0x18, least: 0x18}, errno: none}  # cap_user_time, cap_user_time_zero
  check: errno

- id: offers.intel.lbr-event
  about: The LBR's own event has no counter, and counts nothing.
  events: "cycles:u"
  needs: {disposable: true}
  steps:
    - *work
    - {name: try, call: count-loop, with: {type: 4, config: 0x1b00, most: 0}, errno: [none, EINVAL, ENOENT, EOPNOTSUPP]}
    - {name: try, call: count-loop, with: {type: 4, config: 0xc0, least: 99}, errno: none}
  check: errno

- id: offers.alderlake.periods
  about: With a precise_ip of 3 the least period is 128.
  events: "cycles:u"
  period: 1_000_000
  steps:
    - *work
    - {name: try, call: open, with: {precise_ip: 3, sample_period: 127}, errno: EINVAL}
    - {name: try, call: open, with: {precise_ip: 3, sample_period: 128}, errno: none}
    - {name: try, call: open, with: {precise_ip: 2, sample_period: 127}, errno: none}
    - {name: try, call: period, with: {precise_ip: 3, value: 127}, errno: EINVAL}
  check: errno

- id: offers.alderlake.cores
  about: An event keeps to its own kind of core.
  events: "instructions:u"
  steps:
    - *work
    - {name: try, call: cross-cores, errno: none}
  check: errno

- id: offers.zen4.ibs
  about: A precise event of cycles or ops becomes IBS, down to its least period.
  events: cycles
  period: 1_000_000
  scope: system
  steps:
    - *work
    - {name: try, call: open, with: {precise_ip: 1}, errno: none}
    - {name: try, call: open, with: {precise_ip: 2}, errno: none}
    - {name: try, call: open, with: {precise_ip: 1, type: 4, config: 0xc1}, errno: none}
    - {name: try, call: open, with: {precise_ip: 1, sample_period: 144}, errno: none}
    - {name: try, call: period, with: {precise_ip: 1, value: 144}, errno: none}
    - {name: try, call: period, with: {precise_ip: 1, freq: 1, sample_freq: 200, value: 101}, errno: none}
    - {name: try, call: open, with: {precise_ip: 1, exclude_user: 1}, errno: EINVAL}
    - {name: try, call: open, with: {precise_ip: 1, exclude_kernel: 1}, errno: EINVAL}
    - {name: try, call: open, with: {precise_ip: 1, exclude_hv: 1}, errno: EINVAL}
  check: errno

- id: offers.zen4.ibs-task
  about: IBS follows a task.
  events: cycles
  period: 1_000_000
  steps:
    - *work
    - {name: try, call: open, with: {precise_ip: 1}, errno: none}
  check: errno

- id: offers.zen4.ibs-filter
  about: With the term swfilt, IBS leaves out either mode.
  events: cycles
  period: 1_000_000
  steps:
    - *work
    - {name: try, call: open, with: {precise_ip: 1, config2: 1, exclude_kernel: 1}, errno: none}
    - {name: try, call: open, with: {precise_ip: 1, config2: 1, exclude_user: 1}, errno: none}
    - {name: try, call: count-samples, with: {precise_ip: 1, config2: 1, exclude_kernel: 1, sample_type: 0x409, least: 10}, errno: none}  # IP, ADDR, RAW
  check: errno

- id: offers.zen4.ibs-op
  about: IBS samples ops at a period in any bits of its register, and in config.
  events: "ibs_op//"
  period: 1_000_000
  scope: system
  steps:
    - *work
    - disable
    - {name: try, call: open, with: {config: 0x80000}, errno: none}
    - {name: try, call: open, with: {sample_period: 0, config: 9}, errno: none}
    - {name: try, call: open, with: {config: 0x100000}, errno: EINVAL}
    - {name: try, call: count-samples, with: {sample_period: 4_200_000, least: 3, most: 40}, errno: none}
    - {name: try, call: count-samples, with: {sample_period: 8_400_000, least: 2, most: 20}, errno: none}
    - {name: try, call: count-samples, with: {sample_period: 0, config: 0x8000, least: 10}, errno: none}
    - {name: try, call: sample-physical, with: {sample_type: 0x401, sample_period: 100_000, least: 1}, errno: none}
  check: errno

- id: offers.zen4.ibs-fetch
  about: IBS samples fetches at its least period, at a random one, and at one in config.
  events: "ibs_fetch//"
  period: 1_000_000
  scope: system
  steps:
    - *work
    - disable
    - {name: try, call: open, with: {config: 0x200000000000000}, errno: none}
    - {name: try, call: open, with: {sample_period: 16}, errno: none}
    - {name: try, call: count-samples, with: {sample_period: 0, config: 0x1000, least: 2}, errno: none}
  check: errno

- id: offers.zen4.branches
  about: LbrExtV2 takes each kind of branch that it can filter, and no other.
  events: "cycles:u"
  period: 1_000_000
  steps:
    - *work
    - {name: try, call: open, with: {sample_type: 0x800, branch_sample_type: 9}, errno: none}  # ANY
    - {name: try, call: open, with: {sample_type: 0x800, branch_sample_type: 0xa}, errno: none}  # KERNEL, ANY
    - {name: try, call: open, with: {sample_type: 0x800, branch_sample_type: 0xd}, errno: none}  # HV, ANY
    - {name: try, call: open, with: {sample_type: 0x800, branch_sample_type: 0x11}, errno: none}  # ANY_CALL
    - {name: try, call: open, with: {sample_type: 0x800, branch_sample_type: 0x21}, errno: none}  # ANY_RETURN
    - {name: try, call: open, with: {sample_type: 0x800, branch_sample_type: 0x41}, errno: none}  # IND_CALL
    - {name: try, call: open, with: {sample_type: 0x800, branch_sample_type: 0x401}, errno: none}  # COND
    - {name: try, call: open, with: {sample_type: 0x800, branch_sample_type: 0x1001}, errno: none}  # IND_JUMP
    - {name: try, call: open, with: {sample_type: 0x800, branch_sample_type: 0x2001}, errno: none}  # CALL
    - {name: try, call: open, with: {sample_type: 0x800, branch_sample_type: 0x30009}, errno: none}  # TYPE_SAVE, HW_INDEX
    - {name: try, call: open, with: {sample_type: 0x800, branch_sample_type: 0x101}, errno: EOPNOTSUPP}  # IN_TX
    - {name: try, call: open, with: {sample_type: 0x800, branch_sample_type: 0x201}, errno: EOPNOTSUPP}  # NO_TX
    - {name: try, call: open, with: {sample_type: 0x800, branch_sample_type: 0x4009}, errno: EOPNOTSUPP}  # NO_FLAGS
    - {name: try, call: open, with: {sample_type: 0x800, branch_sample_type: 0x8009}, errno: EOPNOTSUPP}  # NO_CYCLES
  check: errno

- id: offers.zen4.events
  about: The caches that Zen can count open, and an event on a pair of counters takes two.
  events: "cycles:u"
  steps:
    - *work
    - {name: try, call: open, with: {type: 3, config: 0}, errno: none}
    - {name: try, call: open, with: {type: 3, config: 0x10000}, errno: none}
    - {name: try, call: open, with: {type: 3, config: 0x200}, errno: none}
    - {name: try, call: open, with: {type: 3, config: 1}, errno: none}
    - {name: try, call: open, with: {type: 3, config: 0x10001}, errno: none}
    - {name: try, call: open, with: {type: 3, config: 3}, errno: none}
    - {name: try, call: open, with: {type: 3, config: 0x10003}, errno: none}
    - {name: try, call: open, with: {type: 3, config: 4}, errno: none}
    - {name: try, call: open, with: {type: 3, config: 0x10004}, errno: none}
    - {name: try, call: open, with: {type: 3, config: 5}, errno: none}
    - {name: try, call: open, with: {type: 3, config: 0x10005}, errno: none}
    - {name: try, call: open, with: {type: 3, config: 2}, errno: ENOENT}
    - {name: try, call: open, with: {type: 3, config: 0x100}, errno: ENOENT}
    - {name: try, call: open, with: {type: 3, config: 0x105}, errno: EINVAL}
    - {name: try, call: add-members, with: {type: 4, config: 0xf03, value: 2}, errno: none}
    - {name: try, call: add-members, with: {type: 4, config: 0xf03, value: 3}, errno: EINVAL}
    - {name: try, call: add-members, with: {type: 4, config: 0x100000003, value: 5}, errno: none}
    - {name: try, call: page-capabilities, with: {value: 4, least: 4}, errno: none}
    - {name: try, call: page-width, with: {least: 48, most: 48}, errno: none}
  check: errno

- id: offers.zen4.ref-cycles
  about: Zen 4 has a generic event of reference cycles.
  events: "cycles:u"
  steps:
    - *work
    - {name: try, call: open, with: {config: 9}, errno: none}
    - {name: try, call: read-file, file: events/ref-cycles, text: "event=0x120,umask=0x01", errno: none}
  check: errno

- id: offers.arm.events
  about: An event number has 16 bits, and the generic ones end where their tables do.
  events: "cycles:u"
  steps:
    - *work
    - {name: try, call: open, with: {config: 9}, errno: ENOENT}
    - {name: try, call: open, with: {config: 10}, errno: EINVAL}
    - {name: try, call: open, with: {type: 3, config: 7}, errno: EINVAL}
    - {name: try, call: open, with: {type: 3, config: 0x300}, errno: EINVAL}
    - {name: try, call: open, with: {type: 3, config: 0x20000}, errno: EINVAL}
    - {name: try, call: open, with: {type: 4, config: 0}, errno: none}
    - {name: try, call: open, with: {type: 4, config: 3}, errno: none}
    - {name: try, call: open, with: {type: 4, config: 0x4008}, errno: none}
    - {name: try, call: count-loop, with: {type: 4, config: 0x40010008, least: 99}, errno: none}  # Bit 30 of the register would exclude user mode.
  check: errno

- id: offers.arm.emulated
  about: The CPU has seven counters and no event 0x4008, and the page has the timer.
  events: "cycles:u"
  steps:
    - *work
    - {name: try, call: count-loop, with: {type: 4, config: 0x4008, most: 0}, errno: none}
    - {name: try, call: open, with: {type: 3, config: 0x10206}, errno: ENOENT}
    - {name: try, call: add-members, with: {value: 7}, errno: none}  # Their leader is disabled, and takes no counter.
    - {name: try, call: add-members, with: {value: 8}, errno: EINVAL}
    - {name: try, call: page-capabilities, with: {use_clockid: 0, clockid: 0, value: 0x38, least: 0x38}, errno: none}  # cap_user_time, cap_user_time_zero, cap_user_time_short
  check: errno

- id: offers.arm.emulated.long
  about: A task cannot read a pair of chained counters, so such an event is refused.
  events: "default_core/inst_retired,rdpmc/u"
  steps:
    - *work
    - {name: try, call: open, with: {config1: 3}, errno: EOPNOTSUPP}
  check: errno

- id: offers.arm.groups
  about: Only a member that an exec will enable takes a counter while it is disabled.
  events: "instructions:u"
  steps:
    - *work
    - {name: try, call: add-members, with: {value: 40, members_disabled: 1}, errno: none}
    - {name: try, call: add-members, with: {value: 40, members_disabled: 1, enable_on_exec: 1}, errno: EINVAL}
    - {name: try, call: add-members, with: {type: 4, config: 0x11, config1: 1, value: 1}, errno: none}  # cycles with the format bit long
  check: errno

- id: offers.arm.user-access
  about: The format bit rdpmc, and nothing else, lets a task read each counter that the CPU has.
  events: "default_core/inst_retired,rdpmc/u"
  needs: {user_access: true}
  steps:
    - *work
    - {name: try, call: page-capabilities, with: {value: 4, least: 4}, errno: none}
    - {name: try, call: page-index, with: {least: 1}, errno: none}
    - {name: try, call: page-width, with: {least: 32, most: 32}, errno: none}
    - {name: try, call: page-capabilities, with: {config1: 0, value: 4, most: 0}, errno: none}
    - {name: try, call: page-index, with: {config1: 0, most: 0}, errno: none}
    - {name: try, call: page-width, with: {config: 0x11, config1: 3, least: 64, most: 64}, errno: none}
    - {name: try, call: count-loop, with: {config1: 3, least: 99, most: 1000}, errno: [none, EOPNOTSUPP]}
    - {name: try, call: add-members, with: {config: 0x11, value: 2}, errno: none}
    - {name: try, call: add-members, with: {general_counters: 1, value: 1}, errno: none}
  check: errno

- id: offers.s390.events
  about: The counting facility has two generic events, and its counters end where their sets do.
  events: cycles
  steps:
    - *work
    - {name: try, call: open, with: {config: 2}, errno: ENOENT}
    - {name: try, call: open, with: {config: 3}, errno: ENOENT}
    - {name: try, call: open, with: {config: 4}, errno: ENOENT}
    - {name: try, call: open, with: {config: 6}, errno: ENOENT}
    - {name: try, call: open, with: {config: 4, exclude_kernel: 1}, errno: ENOENT}
    - {name: try, call: open, with: {config: 7}, errno: [EOPNOTSUPP, ENOENT]}
    - {name: try, call: open, with: {config: 9}, errno: [EOPNOTSUPP, ENOENT]}
    - {name: try, call: open, with: {config: 7, exclude_kernel: 1}, errno: [EOPNOTSUPP, ENOENT]}
    - {name: try, call: open, with: {config: 1}, errno: none}
    - {name: try, call: open-authorised, errno: none}
  check: errno

- id: offers.s390.intervals
  about: A period or a frequency becomes the interval that the facility's speed and range call for.
  events: cycles
  period: 10_000_000
  steps:
    - *work
    - {name: try, call: facility-period, with: {sample_period: 1_234_567, most: 0}, errno: none}
    - {name: try, call: facility-period, with: {sample_period: 0x10000000000, most: 0}, errno: none}
    - {name: try, call: facility-period, with: {freq: 1, sample_freq: 1000, most: 0}, errno: none}
    - {name: try, call: facility-period, with: {freq: 1, sample_freq: 3000, most: 0}, errno: none}
    - {name: try, call: facility-period, with: {freq: 1, sample_freq: 1, most: 0}, errno: none}
  check: errno
