// The life of a BPF program on an event.

#include <bpf/bpf.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>

#include <list>

#include "abi/records/decoder.h"
#include "live/tries/bpf_log.h"

namespace pmucheck {
namespace {

constexpr uint64_t kHitsOfARound = 20;

uint32_t id_of_program(const Fd& program) {
  bpf_prog_info info{};
  uint32_t size = sizeof info;
  bpf_obj_get_info_by_fd(program.get(), &info, &size);
  return info.id;
}

/// `program_type` replaces the right one. With `second`, the event has a program already, and with
/// `frames` the program asks for a stack.
Ending attach_once(const Attempt& attempt) {
  const auto type =
      static_cast<bpf_prog_type>(attempt.setting("program_type", program_type_for(attempt.attr)));
  const bool by_link = attempt.setting("by_link") != 0;
  if (by_link && !has_perf_links()) return Ending::untried();
  BpfCode code;
  if (attempt.setting("frames") != 0)
    code.copy(kR2, kFrame, -8).set(kR3, 8).set(kR4, 0).call(BPF_FUNC_get_stack);
  const Fd program = code.exit_with(1).load_as(type);
  const Fd earlier = BpfCode().exit_with(1).load_as(type);
  const Fd event = try_open(attempt.attr, {});
  if (!program || !event ||
      (attempt.setting("second") != 0 && !attach_by_ioctl(earlier, event.get())))
    return Ending::unprepared();
  return Ending::of(by_link ? static_cast<bool>(attach_by_link(program, event.get()))
                            : attach_by_ioctl(program, event.get()));
}

/// The ids that PERF_EVENT_IOC_QUERY_BPF lists, of any user's programs.
std::vector<uint32_t> programs_on(int event) {
  constexpr uint32_t kMost = 64;
  std::vector<uint32_t> query(2 + kMost);
  query[0] = kMost;
  if (ioctl(event, PERF_EVENT_IOC_QUERY_BPF, query.data()) != 0) return {};
  return {query.begin() + 2, query.begin() + 2 + std::min(query[1], kMost)};
}

/// Three events of one tracepoint have a program each. The middle one is closed, and then the
/// first.
Ending share_tracepoint(const Attempt& attempt) {
  struct User {
    std::optional<OwnEvent> event;
    BpfLog log;
    uint64_t due = 0;
  };
  std::list<User> users;
  while (users.size() < 3) {
    User& user = users.emplace_back(User{OwnEvent(attempt.attr), BpfLog(attempt.attr, 1)});
    if (!*user.event) return Ending::unprepared();
    if (const auto ending = user.log.attach(user.event->fd())) return *ending;
  }
  for (User* closed : {static_cast<User*>(nullptr), &*++users.begin(), &users.front()}) {
    if (closed != nullptr) closed->event.reset();
    work_here(work_for(attempt.attr, kHitsOfARound));
    const std::vector<uint32_t> listed = programs_on(users.back().event->fd());
    for (User& user : users) {
      user.due += user.event ? kHitsOfARound : 0;
      const auto times = std::ranges::count(listed, id_of_program(user.log.program()));
      if (user.log.runs() != user.due || times != (user.event ? 1 : 0))
        return Ending::wrong(
            fmt::format("the program of {} event has run {} times of {} due, and IOC_QUERY_BPF "
                        "lists it {} times",
                        user.event ? "an open" : "a closed", user.log.runs(), user.due, times));
    }
  }
  return {};
}

/// A link names its program, holds its event when that is closed, and frees it for another.
Ending follow_link(const Attempt& attempt) {
  Attr attr = attempt.attr;
  attr.flags &= ~abi::flag::kDisabled;
  Fd event = try_open(attr, {});
  if (!event) return Ending::unprepared();
  BpfLog first(attr, 1);
  BpfLog second(attr, 1);
  const auto runs_of = [&](const BpfLog& log) {
    const uint64_t before = log.runs();
    work_here(work_for(attr, kHitsOfARound));
    return log.runs() - before;
  };
  if (const auto ending = first.attach(event.get(), 0)) return *ending;
  bpf_link_info info{};
  uint32_t size = sizeof info;
  bpf_obj_get_info_by_fd(first.link().get(), &info, &size);
  if (info.type != BPF_LINK_TYPE_PERF_EVENT || info.prog_id != id_of_program(first.program()))
    return Ending::wrong(
        fmt::format("the link has the type {} and the program {}", info.type, info.prog_id));
  // A link that is refused must leave the first one as it is.
  if (attach_by_link(first.program(), event.get()))
    return Ending::wrong("an event takes a second link");
  if (runs_of(first) < kHitsOfARound)
    return Ending::wrong("a refused link has stopped the first program");
  first.detach();
  if (const auto ending = second.attach(event.get(), 0)) return *ending;
  if (runs_of(first) > 0) return Ending::wrong("a program runs after its link is closed");
  event.close();
  if (runs_of(second) < kHitsOfARound) return Ending::wrong("a link does not keep its event open");
  second.detach();
  return runs_of(second) == 0
             ? Ending{}
             : Ending::wrong("a program runs after its link and its event are closed");
}

/// With `bpf_event`, a task's event gets a record when it loads a program, and one when it unloads
/// it.
Ending announce_program(const Attempt& attempt) {
  constexpr uint32_t kBpfEventRecord = 18;
  struct : Sink {
    void on_raw(const RawRecord& record) override {
      if (record.type != kBpfEventRecord) return;
      Cursor in(record.fields, record.order, "a BPF_EVENT record");
      const uint16_t type = in.u16();
      in.u16();
      seen.emplace_back(type, in.u32());
    }
    std::vector<std::pair<uint32_t, uint32_t>> seen;
  } records;
  OwnEvent event(attempt.attr);
  if (!event) return Ending::unprepared();
  event.enable();
  const uint32_t id = id_of_program(BpfCode().exit_with(1).load_as(BPF_PROG_TYPE_PERF_EVENT));
  event.disable();
  Decoder({{.attr = attempt.attr}}, std::endian::native, Writer::kKernel)
      .decode_all(event.take_bytes(), records);
  // libbpf loads programs of its own, to learn what the kernel has.
  std::erase_if(records.seen, [&](const auto& each) { return each.second != id; });
  if (records.seen ==
      decltype(records.seen){{PERF_BPF_EVENT_PROG_LOAD, id}, {PERF_BPF_EVENT_PROG_UNLOAD, id}})
    return {};
  return Ending::wrong(fmt::format(
      "{} records name the program, where its load and its unload are due", records.seen.size()));
}

}  // namespace

TriedPrograms programs_on_bpf_attaching() {
  return {{"bpf-attach", attach_once},
          {"bpf-share", share_tracepoint},
          {"bpf-link-life", follow_link},
          {"bpf-announce", announce_program}};
}

}  // namespace pmucheck
