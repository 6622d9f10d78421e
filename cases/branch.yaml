- id: branch.empty
  about: Few branch stacks are empty.
  for_each:
    # In user mode alone, no limit holds for ind_call.
    filter: [any, any_call, any_ret, call, {name: ind_call, events: cycles}]
  events: "cycles:u"
  branch_filter: [$filter]
  frequency: 1000
  workload: {name: brstack, ms: 300}
  check: branch-empty

- id: branch.empty.system-wide
  about: Few branch stacks are empty on whole CPUs, the idle task left out.
  events: cycles
  branch_filter: any
  scope: system
  frequency: 1000
  workload: {name: forks, children: 4, each: {name: brstack, ms: 150}}
  check: branch-empty

- id: branch.edges
  about: Branch stacks hold the edges that brstack takes, of the filter's kind alone.
  for_each: {filter: [any, any_call, any_ret, call, ind_call, ind_jmp, cond]}
  events: "cycles:u"
  branch_filter: [$filter, u]
  frequency: 1000
  workload: {name: brstack, ms: 150}
  check: branch-edges
