#include "scenario/operation.h"

namespace pmucheck {
namespace {

/// One of each operation that runs no workload.
template <size_t... kKinds>
std::vector<Operation> all_actions(std::index_sequence<kKinds...> /*kinds*/) {
  std::vector<Operation> all = {Operation(std::in_place_index<kKinds>)...,
                                op::Poll{true},
                                op::Toggle{true},
                                op::ToggleOwned{true},
                                op::PauseOutput{false},
                                op::SetOutput{true},
                                op::SetOpen{true}};
  std::erase_if(all, [](const Operation& each) { return workload_of(each) != nullptr; });
  return all;
}

const std::vector<Operation>& actions() {
  static const auto all = all_actions(std::make_index_sequence<std::variant_size_v<Operation>>());
  return all;
}

}  // namespace

std::string name_of(const Operation& operation) {
  return std::visit<std::string>(
      Overloads{
          [](const op::Work& work) { return work.workload.name; },
          [](const op::Exec&) { return "command"; },
          [](op::Enable) { return "enable"; },
          [](op::Disable) { return "disable"; },
          [](op::SetPeriod) { return "set-period"; },
          [](op::Migrate) { return "migrate"; },
          [](op::Drain) { return "drain"; },
          [](op::Poll poll) { return poll.for_rdnorm ? "poll-rdnorm" : "poll"; },
          [](op::Read) { return "read"; },
          [](op::Toggle toggle) { return toggle.on ? "enable-event" : "disable-event"; },
          [](op::ToggleOwned toggle) { return toggle.on ? "enable-all" : "disable-all"; },
          [](op::Reset) { return "reset"; },
          [](op::Refresh) { return "refresh"; },
          [](const op::SetFilter&) { return "set-filter"; },
          [](op::PauseOutput pause) { return pause.paused ? "pause-output" : "resume-output"; },
          [](op::SetOutput output) { return output.attached ? "attach-output" : "detach-output"; },
          [](op::MoveBreakpoint) { return "move-breakpoint"; },
          [](const op::JoinCgroup&) { return "join-cgroup"; },
          [](op::Replug) { return "replug"; },
          [](op::ReadPage) { return "read-page"; },
          [](op::Exit) { return "exit"; },
          [](const op::Try&) { return "try"; },
          [](const op::OpenNeighbour&) { return "open-neighbour"; },
          [](op::CloseNeighbours) { return "close-neighbours"; },
          [](op::SetOpen call) { return call.open ? "open-event" : "close-event"; },
          [](const op::AttachBpf&) { return "attach-bpf"; },
          [](op::DetachBpf) { return "detach-bpf"; },
          [](op::Start) { return "start"; },
          [](op::End) { return "end"; }},
      operation);
}

bool stops_an_event(const Operation& operation) {
  return operations<op::Disable, op::SetPeriod, op::OpenNeighbour, op::End>()[operation.index()] ||
         operation == Operation(op::ToggleOwned{}) || operation == Operation(op::Toggle{});
}

std::optional<Operation> operation_named(const std::string& name) {
  if (name == name_of(op::Exec{})) return op::Exec{{name}};
  if (find_workload(name) != nullptr) return op::Work{{name}};
  for (const Operation& action : actions()) {
    if (name_of(action) == name) return action;
  }
  return std::nullopt;
}

Strings step_names() {
  Strings names = workload_names();
  for (const Operation& action : actions()) {
    if (!operations<op::Start, op::End>()[action.index()]) names.push_back(name_of(action));
  }
  return names;
}

std::vector<Argument> arguments_of(Operation& operation) {
  using Arguments = std::vector<Argument>;
  const auto of_an_event = [](auto& call) {
    return Arguments{{"event", &call.event}, {"group", &call.group, false, 0, 1}};
  };
  return std::visit<Arguments>(
      Overloads{
          [](op::SetPeriod& change) { return Arguments{{"period", &change.period, true, 1}}; },
          [&](op::Toggle& toggle) { return of_an_event(toggle); },
          [&](op::Reset& reset) { return of_an_event(reset); },
          [](op::Refresh& refresh) {
            return Arguments{{"overflows", &refresh.overflows, true, 1, 1'000'000}};
          },
          [](op::SetFilter& set) {
            return Arguments{{"filter", &set.filter, true}, {"passes", &set.passes, true, 0, 1}};
          },
          [](op::SetOutput& output) { return Arguments{{"event", &output.event, false, 1}}; },
          [](op::MoveBreakpoint& move) { return Arguments{{"address", &move.address, true}}; },
          [](op::JoinCgroup& join) {
            return Arguments{{.key = "place",
                              .value = &join.place,
                              .required = true,
                              .words = {"inside", "below", "outside"}}};
          },
          [](op::Try& attempt) {
            return Arguments{
                {.key = "call", .value = &attempt.call, .required = true, .words = tried_calls()},
                {.key = "with", .value = &attempt.with, .words = tried_settings()},
                {"errno", &attempt.error, true},
                {"file", &attempt.file},
                {"text", &attempt.text}};
          },
          [](op::OpenNeighbour& neighbour) {
            return Arguments{
                {.key = "with", .value = &neighbour.with, .words = attr_setting_names()},
                {"on_task", &neighbour.on_task, false, 0, 1}};
          },
          [](op::SetOpen& call) { return Arguments{{"event", &call.event}}; },
          [](op::AttachBpf& attach) {
            return Arguments{
                {.key = "keeps", .value = &attach.keeps, .words = {"all", "half", "none"}},
                {.key = "by", .value = &attach.by, .words = {"ioctl", "link"}}};
          },
          []<typename Other>(Other&) {
            static_assert(sizeof(Other) == 1 || std::is_same_v<Other, op::Work> ||
                              std::is_same_v<Other, op::Exec>,
                          "list its arguments");
            return Arguments{};
          }},
      operation);
}

const Workload* workload_of(const Operation& operation) {
  if (const auto* exec = std::get_if<op::Exec>(&operation)) return &exec->program;
  const auto* work = std::get_if<op::Work>(&operation);
  return work == nullptr ? nullptr : &work->workload;
}

Workload* workload_of(Operation& operation) {
  return const_cast<Workload*>(workload_of(std::as_const(operation)));
}

}  // namespace pmucheck
