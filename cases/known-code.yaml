# A task samples code in assembly, of which every branch and frame is known.
- id: branch.encodings.x86
  about: Each encoding of a branch passes the filters of its kind alone, in order and with its type.
  events: "cycles:u"
  period: 100_003
  branch_filter: [any, u, save_type]
  steps:
    - &work {name: loop, count: 2}
    - {name: try, call: sample-edges, with: {branch_sample_type: 9, most: 5}, errno: none}  # ANY
    - {name: try, call: sample-edges, with: {branch_sample_type: 0x10009, most: 5}, errno: none}  # ANY, and TYPE_SAVE from here on
    - {name: try, call: sample-edges, with: {branch_sample_type: 0x10011, most: 5}, errno: none}  # ANY_CALL
    - {name: try, call: sample-edges, with: {branch_sample_type: 0x10021, most: 5}, errno: none}  # ANY_RETURN
    - {name: try, call: sample-edges, with: {branch_sample_type: 0x10041, most: 5}, errno: none}  # IND_CALL
    - {name: try, call: sample-edges, with: {branch_sample_type: 0x10401, most: 5}, errno: none}  # COND
    - {name: try, call: sample-edges, with: {branch_sample_type: 0x11001, most: 5}, errno: none}  # IND_JUMP
    - {name: try, call: sample-edges, with: {branch_sample_type: 0x12001, most: 5}, errno: none}  # CALL
    - {name: try, call: sample-edges, with: {branch_sample_type: 0x10009, value: 1, most: 5}, errno: none}
    - {name: try, call: sample-edges, with: {branch_sample_type: 0x21, value: 1, most: 5}, errno: none}
  check: errno

- id: branch.encodings.intel-precise
  about: PEBS has each encoding of a branch with its type and its cycles, also where one drain holds many.
  events: "cycles:ppu"
  period: 100_003
  branch_filter: [any, u, save_type]
  steps:
    - *work
    - {name: try, call: sample-edges, with: {branch_sample_type: 0x10009, most: 5}, errno: none}
    - {name: try, call: sample-edges, with: {branch_sample_type: 0x10011, use_clockid: 0, clockid: 0, most: 5}, errno: none}
    - {name: try, call: sample-edges, with: {branch_sample_type: 0x10009, use_clockid: 0, clockid: 0, value: 1, most: 5}, errno: none}
    - {name: try, call: time-edges, with: {least: 600}, errno: none}
  check: errno

- id: branch.encodings.intel-details
  about: An entry has its own cycles, with or without its flags, and none is in a transaction.
  events: "cycles:u"
  period: 100_003
  branch_filter: [any, u, save_type]
  steps:
    - *work
    - {name: try, call: time-edges, with: {least: 600}, errno: none}
    - {name: try, call: time-edges, with: {branch_sample_type: 0x4009, least: 600}, errno: none}  # NO_FLAGS
    - {name: try, call: sample-edges, with: {branch_sample_type: 0xc009, most: 5}, errno: none}  # NO_FLAGS, NO_CYCLES
    - {name: try, call: sample-edges, with: {branch_sample_type: 0x209, most: 5}, errno: none}  # NO_TX
    - {name: try, call: sample-edges, with: {branch_sample_type: 0x109, most: 5}, errno: none}  # IN_TX
  check: errno

- id: branch.crossings.x86
  about: A system call and a page fault each have their own type, on the way in and on the way out.
  for_each: {filter: [any_call, any_ret]}
  events: cycles
  period: 200_003
  branch_filter: [$filter, u, k, save_type]
  steps: [*work, {name: try, call: sample-crossings, errno: none}]
  check: errno

- id: branch.kept.intel-running
  about: A call stack, also a full one, outlasts another event's start and stop, and another task's turn.
  events: "cycles:u"
  period: 200_003
  branch_filter: [stack, u]
  steps:
    - *work
    - {name: try, call: keep-call-stack, with: {value: 6, most: 5}, errno: none}
    - {name: try, call: keep-call-stack, with: {value: 40, most: 5}, errno: none}
  check: errno

- id: branch.kept.intel-stopped
  about: A call stack is restored also if the task before has stopped its own event.
  events: "cycles:u"
  period: 200_003
  branch_filter: [stack, u]
  steps:
    - *work
    - {name: try, call: keep-call-stack, with: {value: 6, second: 1, most: 5}, errno: none}
  check: errno

- id: truth.frames.x86
  about: A call chain has every frame up to its limit, and ends at one that the task could not read.
  events: "cycles:u"
  period: 200_003
  sample: callchain
  steps:
    - *work
    - {name: try, call: follow-frames, with: {value: 0, least: 1, most: 1}, errno: none}
    - {name: try, call: follow-frames, with: {value: 20, least: 21, most: 21}, errno: none}
    - {name: try, call: follow-frames, with: {value: 3, address: 0x1000, least: 4, most: 4}, errno: none}
    - {name: try, call: follow-frames, with: {value: 3, address: 0xffffffff81000000, least: 4, most: 4}, errno: none}
    - {name: try, call: follow-frames, with: {value: 20, sample_max_stack: 8, least: 8, most: 8}, errno: none}
  check: errno
