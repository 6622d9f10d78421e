- id: ring.wrap
  about: Records that wrap around the end of a small ring are whole, and none is lost.
  events: "page-faults:Su"
  period: 1
  sample: [addr, callchain]
  ring_pages: 4
  drain: false
  steps: [&some {name: page-faults, count: 20}, drain, *some, drain, *some, drain, *some, drain, *some, drain, *some,
          drain, *some, drain, *some, drain, *some, drain, *some, drain, *some, drain, *some]
  check: known-work

- id: ring.overwrite
  about: A ring that is mapped read-only keeps the newest samples.
  for_each:
    direction:
      - forward
      - {name: backward, raw_attr: {write_backward: 1}}
      - {name: side-band, raw_attr: {write_backward: 1, comm: 1}, steps: [&many {name: page-faults, count: 2000}, announce, {name: page-faults, count: 5}]}
  events: "page-faults:Su"
  period: 1
  ring_pages: 2
  overwrite: true
  steps: [*many]
  check: overwrite

- id: ring.shared
  about: The samples of an event wake a poll on the event whose ring they go to.
  events: "dummy:u,page-faults:u"
  period: 1
  watermark: 1000
  drain: false
  steps: [{name: page-faults, count: 100}, poll]
  check: known-work

- id: ring.hangup
  about: POLLHUP comes when the task exits and not before, and its unread records and its count remain.
  events: "page-faults:u"
  period: 1
  drain: false
  steps: [{name: page-faults, count: 100}, exit]
  check: known-work

- id: ring.last-child
  about: POLLHUP waits for the children that have inherited the event.
  events: "page-faults:u"
  period: 1
  scope: inherit
  drain: false
  steps: [{name: page-faults, count: 100}, {name: idle-child, outlives: 1}, exit]
  check: known-work

- id: ring.page
  about: A task reads its own count and times in the mapped page.
  for_each:
    event: [instructions, {name: task-clock, steps: [read-page, {name: spin, ms: 2}, read-page]}, {name: page-faults, period: 1000}]
  events: "$event:u"
  steps: [read-page, $known, read-page, $known, read-page, reset, read-page, $known, read-page]
  check: mapped-page

- id: ring.page-waiting
  about: The page's time_enabled goes on while the event waits for a counter.
  for_each: {event: [instructions]}
  events: "$event:u"
  rivals: 12
  pinned_rivals: true
  steps: [read-page, &busy {name: spin, ms: 2}, read-page, *busy, read-page]
  check: mapped-page

- id: ring.page-running
  about: The page of a running event keeps up with overflows, with IOC_DISABLE and with the CPU's timer.
  for_each:
    how:
      - counting
      # Its counter has been left and taken again when the task maps its first event.
      - {name: mapped-late, steps: [&loop {name: loop, count: 2_000_000}, disable, enable, read-page, *loop]}
      - {name: sampling, events: "cycles:u", period: 1_000_000}
      - {name: timer, raw_attr: {use_clockid: 0, clockid: 0}}
      - {name: x86-general, events: "branches:u"}
      - {name: x86-longest-period, period: 0x4000000000000000}
      - {name: intel-precise, events: "instructions:ppu", period: 100_003}
      - name: intel-moved
        events: "instructions:uD"
        steps: [migrate, disable, read-page, enable, *loop, {name: open-neighbour, with: {pinned: 0, precise_ip: 3, sample_period: 0x40000000}},
                read-page, *loop, read-page]
      - {name: arm-long-period, events: "default_core/cpu_cycles,rdpmc/u", period: 3_000_000_000, needs: {user_access: true}}
      - {name: arm-later-counter, events: "default_core/inst_retired,rdpmc/u", rivals: 3, pinned_rivals: true, needs: {user_access: true}}
      - {name: arm-sampling, events: "default_core/cpu_cycles,rdpmc/u", period: 1_000_000, needs: {user_access: true}}
      - {name: arm-forbidden, events: "default_core/inst_retired,rdpmc/u"}
      - {name: arm-general, events: "default_core/inst_retired,rdpmc/u", needs: {user_access: true}}
      - {name: arm-cycles, events: "default_core/cpu_cycles,rdpmc,long/u", needs: {user_access: true}}
  events: "instructions:u"
  self_monitoring: true
  steps: [migrate, disable, read-page, enable, *loop, read-page, *loop, read-page, disable, read-page]
  check: mapped-page
