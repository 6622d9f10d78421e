# The findings that no built-in case shows. 'pmucheck reproduce ID --cases FILE' prints each as C.

- id: finding.pebs-count-behind
  about: The count in a PEBS sample includes the period that this sample closes.
  events: "{cycles:pp,cycles}:Su"
  period: 1_000_000
  workload: {name: brstack, ms: 20}
  check: group-agreement

- id: finding.large-pebs-refresh
  about: A PEBS event stops at the limit of IOC_REFRESH, also if it keeps its records in the large buffer.
  events: "cycles:ppu"
  period: 200_000
  raw_attr: {use_clockid: 0, clockid: 0}
  steps: [disable, {name: refresh, overflows: 3}, {name: brstack, ms: 20}]
  check: continuity

- id: finding.lbr-filter-shared
  about: An event keeps its branch filter when another event, with another filter, is added.
  events: "instructions:u"
  period: 100_000
  branch_filter: [any_call, u]
  steps: [{name: open-neighbour, with: {branch_sample_type: 0x401}}, {name: brstack, ms: 200}]
  check: branch-edges

- id: finding.period-after-fork
  about: IOC_PERIOD reaches a task that has had children with its inherited event.
  events: "page-faults:u"
  period: 2
  scope: inherit
  steps:
    - migrate
    - {name: forks, children: 10, together: 1, each: {name: page-faults, count: 20}}
    - {name: set-period, period: 100}
    - {name: page-faults, count: 5000}
  check: continuity

- id: finding.shared-page
  about: The mapped page of a ring's owner keeps its count when another event is redirected to that ring.
  events: "{task-clock,page-faults}:u"
  period: 982_000
  steps: [{name: spin, ms: 5}, read-page]
  check: mapped-page

- id: finding.signal-twice
  about: Each overflow in a child sends one signal, also with wakeup_events.
  events: "syscalls:sys_enter_getppid"
  period: 1
  scope: inherit
  wakeup_events: 1
  signal: overflow
  steps: [migrate, {name: resident, thread: 1, each: {name: syscalls, count: 50, gap: 1000}}]
  check: known-work

- id: finding.uprobe-before-exec
  about: A uprobe event with enable_on_exec counts when an ioctl has enabled it.
  events: uprobe
  attr: [enable_on_exec]
  workload: {name: calls, count: 10}
  check: known-work

- id: finding.lbr-filter-ppp
  about: The branch stacks of instructions:ppp have its own filter, whichever event had the LBR before.
  events: "instructions:pppu"
  period: 100_000
  branch_filter: [any_call, u]
  steps:
    - migrate
    - disable
    - {name: open-neighbour, with: {branch_sample_type: 0x401, precise_ip: 2}}
    - &calls {name: brstack, ms: 20}
    - close-neighbours
    - enable
    - *calls
  check: branch-empty
