# What a PMU's files in sysfs must hold, by the vendors' manuals. Tools encode events by them.
- id: sysfs.intel.plain
  about: The bits of an event select, and the architectural events, are where the manual has them.
  events: "cycles:u"
  steps:
    - &work {name: loop, count: 2}
    - {name: try, call: read-file, file: format/event, text: "config:0-7", errno: none}
    - {name: try, call: read-file, file: format/umask, text: "config:8-15*", errno: none}
    - {name: try, call: read-file, file: format/edge, text: "config:18", errno: none}
    - {name: try, call: read-file, file: format/pc, text: "config:19", errno: none}
    - {name: try, call: read-file, file: format/inv, text: "config:23", errno: none}
    - {name: try, call: read-file, file: format/cmask, text: "config:24-31", errno: none}
    - {name: try, call: read-file, file: events/cpu-cycles, text: "event=0x3c", errno: none}
    - {name: try, call: read-file, file: events/instructions, text: "event=0xc0", errno: none}
  check: errno

- id: sysfs.icelake
  about: The events and registers for PEBS and the LBR are listed.
  events: "cycles:u"
  steps:
    - *work
    - {name: try, call: read-file, file: format/ldlat, text: "config1:0-15", errno: none}
    - {name: try, call: read-file, file: format/offcore_rsp, text: "config1:0-63", errno: none}
    - {name: try, call: read-file, file: format/frontend, text: "config1:0-23", errno: none}
    - {name: try, call: read-file, file: events/branch-instructions, text: "event=0xc4", errno: none}
    - {name: try, call: read-file, file: events/mem-loads, text: "event=0xcd,umask=0x1,ldlat=3", errno: none}
    - {name: try, call: read-file, file: events/mem-stores, text: "event=0x*", errno: none}
    - {name: try, call: read-file, file: caps/branches, text: "32", errno: none}
    - {name: try, call: read-file, file: caps/max_precise, text: "3", errno: none}
    - {name: try, call: read-file, file: caps/pmu_name, text: "*lake*", errno: none}
  check: errno

- id: sysfs.x86.rdpmc
  about: The file rdpmc takes its three values, and keeps what it has on any other.
  events: "cycles:u"
  needs: {disposable: true}
  steps:
    - *work
    - {name: try, call: write-file, file: rdpmc, text: "0", errno: none}
    - {name: try, call: write-file, file: rdpmc, text: "2", errno: none}
    - {name: try, call: write-file, file: rdpmc, text: "1", errno: none}
    - {name: try, call: write-file, file: rdpmc, text: "3", errno: EINVAL}
    - {name: try, call: write-file, file: rdpmc, text: "x", errno: EINVAL}
  check: errno

- id: sysfs.intel.smi
  about: The file freeze_on_smi takes 0 and 1.
  events: "cycles:u"
  needs: {disposable: true}
  steps:
    - *work
    - {name: try, call: write-file, file: freeze_on_smi, text: "1", errno: none}
    - {name: try, call: write-file, file: freeze_on_smi, text: "0", errno: none}
    - {name: try, call: write-file, file: freeze_on_smi, text: "2", errno: EINVAL}
    - {name: try, call: write-file, file: freeze_on_smi, text: "x", errno: EINVAL}
  check: errno

- id: sysfs.zen4.core
  about: The bits of an event select, the generic events and the LBR's depth are Zen 4's.
  events: "cycles:u"
  steps:
    - *work
    - {name: try, call: read-file, file: format/event, text: "config:0-7,32-35", errno: none}
    - {name: try, call: read-file, file: format/umask, text: "config:8-15", errno: none}
    - {name: try, call: read-file, file: format/edge, text: "config:18", errno: none}
    - {name: try, call: read-file, file: format/inv, text: "config:23", errno: none}
    - {name: try, call: read-file, file: format/cmask, text: "config:24-31", errno: none}
    - {name: try, call: read-file, file: events/cpu-cycles, text: "event=0x76", errno: none}
    - {name: try, call: read-file, file: events/instructions, text: "event=0xc0", errno: none}
    - {name: try, call: read-file, file: events/branch-instructions, text: "event=0xc2", errno: none}
    - {name: try, call: read-file, file: events/branch-misses, text: "event=0xc3", errno: none}
    - {name: try, call: read-file, file: events/cache-references, text: "event=0x60,umask=0xff", errno: none}
    - {name: try, call: read-file, file: events/cache-misses, text: "event=0x64,umask=0x09", errno: none}
    - {name: try, call: read-file, file: caps/branches, text: "16", errno: none}
  check: errno

- id: sysfs.zen4.ibs
  about: IBS's PMU for ops has its own term, and not that for fetches.
  events: "ibs_op//"
  period: 1_000_000
  scope: system
  steps:
    - *work
    - {name: try, call: read-file, file: format/cnt_ctl, text: "config:19", errno: none}
    - {name: try, call: read-file, file: format/rand_en, errno: ENOENT}
  check: errno

- id: sysfs.zen4.ibs-fetch
  about: IBS's PMU for fetches has its own term, and not that for ops.
  events: "ibs_fetch//"
  period: 1_000_000
  scope: system
  steps:
    - *work
    - {name: try, call: read-file, file: format/rand_en, text: "config:57", errno: none}
    - {name: try, call: read-file, file: format/cnt_ctl, errno: ENOENT}
  check: errno

- id: sysfs.arm.plain
  about: The event number and the common events are where the architecture has them.
  events: "cycles:u"
  steps:
    - *work
    - {name: try, call: read-file, file: format/event, text: "config:0-15", errno: none}
    - {name: try, call: read-file, file: format/long, text: "config1:0", errno: none}
    - {name: try, call: read-file, file: events/cpu_cycles, text: "event=0x*11", errno: none}
    - {name: try, call: read-file, file: cpus, text: "[0-9]*", errno: none}
  check: errno

- id: sysfs.arm.emulated
  about: Only the events that the CPU reports are listed.
  events: "cycles:u"
  steps:
    - *work
    - {name: try, call: read-file, file: events/inst_retired, text: "event=0x*08", errno: none}
    - {name: try, call: read-file, file: events/l1d_cache, errno: ENOENT}
    - {name: try, call: read-file, file: events/sample_pop, errno: ENOENT}
    - {name: try, call: read-file, file: cpus, text: "0*", errno: none}
  check: errno

- id: sysfs.s390.counters
  about: The counters of cycles and instructions have their numbers.
  events: "cpum_cf/event=0/"
  steps:
    - *work
    - {name: try, call: read-file, file: format/event, text: "config:0-63", errno: none}
    - {name: try, call: read-file, file: events/CPU_CYCLES, text: "event=0x0000", errno: none}
    - {name: try, call: read-file, file: events/INSTRUCTIONS, text: "event=0x0001", errno: none}
    - {name: try, call: read-file, file: events/PROBLEM_STATE_CPU_CYCLES, text: "event=0x0020", errno: none}
    - {name: try, call: read-file, file: events/PROBLEM_STATE_INSTRUCTIONS, text: "event=0x0021", errno: none}
  check: errno

- id: sysfs.s390.sampling
  about: Basic sampling has its number.
  events: cycles
  period: 10_000_000
  steps:
    - *work
    - {name: try, call: read-file, file: format/event, text: "config:0-63", errno: none}
    - {name: try, call: read-file, file: events/SF_CYCLES_BASIC, text: "event=0xb0000", errno: none}
  check: errno
