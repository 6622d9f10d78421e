#include "live/tries/attempt.h"

#include <cstring>

#include "abi/records/bytes.h"
#include "scenario/workloads/children.h"

namespace pmucheck {
namespace {

static_assert(op::Try::kMade == ending::CALL_MADE &&
              op::Try::kNotPrepared == ending::CALL_NOT_PREPARED &&
              op::Try::kNotTried == ending::CALL_NOT_TRIED);

/// What make_attempt() is given, with what a program of this folder needs beside it.
struct WholeAttempt : ::attempt {
  const Attempt* whole = nullptr;
};

TriedProgram tried_program(const std::string& name) {
  for (const auto table : {programs_on_bpf_attaching, programs_on_bpf_counters,
                           programs_on_bpf_output, programs_on_bpf_samples, programs_on_bpf_stacks,
                           programs_on_cgroups, programs_on_offline_cpus, programs_on_sysfs}) {
    if (const TriedPrograms programs = table(); programs.contains(name)) return programs.at(name);
  }
  throw HarnessError(fmt::format("the call {} has no program", name));
}

/// It runs in a child, whose caller is in C and can pass no exception on.
ending run_tried_program(const ::attempt* portable) {
  const Attempt& attempt = *static_cast<const WholeAttempt*>(portable)->whole;
  Ending own;
  try {
    own = tried_program(attempt.call.call)(attempt);
  } catch (const Malformed& fault) {
    own = Ending::wrong(fmt::format("the kernel wrote a malformed record: {}", fault.what()));
  } catch (const std::exception& error) {
    dprintf(STDERR_FILENO, "%s\n", error.what());
    _exit(1);
  }
  ending ended{own.error, static_cast<decltype(ended.result)>(own.result), own.measured ? 1 : 0,
               own.measured.value_or(0)};
  own.remark.copy(ended.remark, sizeof ended.remark - 1);
  return ended;
}

ending run_tried_program_in_child(const ::attempt* portable) {
  return run_in_child(run_tried_program, portable);
}

void pass_settings(const Attempt& from, ::attempt& to) {
  const Strings fields = attr_setting_names();
  size_t used = 0;
  const auto pass = [&](const char* name, uint64_t value) {
    if (used + 1 == std::size(to.with))
      throw InputError(fmt::format("a try takes at most {} settings beside its attr's", used));
    to.with[used++] = {name, value};
  };
  for (const auto& [name, value] : from.call.with) {
    if (!contains(fields, name)) pass(name.c_str(), value);
  }
  constexpr size_t kSizeWithConfig3 = 136;
  if (from.attr.config3 == 0 || sizeof(perf_event_attr) >= kSizeWithConfig3) return;
  if (from.call.call != "open") {
    throw Unsupported(fmt::format("this build cannot give config3 to the call {}", from.call.call),
                      "build pmucheck with the headers of Linux 6.3 or later");
  }
  pass("config3", from.attr.config3);
}

Attr attr_from(const perf_event_attr& native) {
  perf_event_attr sized = native;
  sized.size = sizeof sized;
  return decode_attr({reinterpret_cast<const char*>(&sized), sizeof sized}, std::endian::native);
}

}  // namespace

bool is_portable_try(const std::string& call) { return find_try(call.c_str()) != nullptr; }

perf_event_attr native_attr(const Attr& attr) {
  const std::string bytes = encode_attr(attr);
  perf_event_attr native{};
  std::memcpy(&native, bytes.data(), std::min(bytes.size(), sizeof native));
  native.size = sizeof native;
  if (!attr.probe.empty()) native.config1 = reinterpret_cast<uintptr_t>(attr.probe.c_str());
  return native;
}

uint64_t Attempt::setting(const char* name, uint64_t usual) const {
  const auto found = call.with.find(name);
  return found == call.with.end() ? usual : found->second;
}

Attr Attempt::member() const { return attr_from(member_attr(&portable)); }

Attr Attempt::plain(uint64_t config) const { return attr_from(plain_attr(&portable, config)); }

int Attempt::settle_on_a_cpu() const { return ::settle_on_a_cpu(&portable); }

Target Attempt::own_target() const {
  const int cpu = settle_on_a_cpu();
  return target.pid == -1 ? Target{-1, cpu} : Target{};
}

void attempt(const op::Try& call, const Event& first, Target target, int first_fd, const Host& host,
             Mark& mark) {
  WholeAttempt portable{};
  Attempt prepared{call, first.attr, first.pmu, target, host, portable};
  prepared.attr.flags |= abi::flag::kDisabled;
  apply_settings(prepared.attr, call.with);
  portable.pid = prepared.target.pid =
      static_cast<int>(prepared.setting("pid", static_cast<uint64_t>(target.pid)));
  portable.cpu = prepared.target.cpu =
      static_cast<int>(prepared.setting("cpu", static_cast<uint64_t>(target.cpu)));
  portable.attr = native_attr(prepared.attr);
  portable.first_fd = first_fd;
  portable.pmu = first.pmu.c_str();
  portable.file = call.file.c_str();
  portable.text = call.text.c_str();
  portable.target_flags = target.is_cgroup ? PERF_FLAG_PID_CGROUP : 0;
  portable.root = host.root() == "/" ? nullptr : host.root().c_str();
  portable.whole = &prepared;
  pass_settings(prepared, portable);

  const auto program = find_try(call.call.c_str());
  const ending ended =
      make_attempt(program != nullptr ? program : run_tried_program_in_child, &portable);
  if (ended.result == ending::CALL_BROKEN) {
    if (ended.error != 0) throw_task_not_started(ended.error);
    throw HarnessError("a child of the workload " + ending_text(static_cast<int>(ended.measured)));
  }
  mark.error = ended.error;
  mark.result = ended.result;
  mark.measured = ended.has_measured != 0 ? std::optional<uint64_t>(ended.measured) : std::nullopt;
  mark.remark = ended.remark;
}

}  // namespace pmucheck
