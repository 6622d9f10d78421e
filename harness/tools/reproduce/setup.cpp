#include <cctype>

#include "abi/records/fields.h"
#include "tools/reproduce/c_text.h"

namespace pmucheck {
namespace {

template <typename Table>
void add_bits(Strings& pieces, const char* field, const Table& table, uint64_t bits,
              const char* prefix) {
  Strings names = names_in(table, bits);
  for (size_t i = 0; i < names.size(); ++i) {
    std::ranges::transform(names[i], names[i].begin(), toupper);
    pieces.push_back(fmt::format("{}{}{}{}", i == 0 ? fmt::format(".{} = ", field) : "", prefix,
                                 names[i], i + 1 < names.size() ? " |" : ","));
  }
}

/// What differs between machines is looked up by the program.
Strings source_fields(const Event& event, const EventText& text) {
  const Attr& attr = event.attr;
  const auto type_of = [](const std::string& pmu) {
    return fmt::format(".type = number_in({}),",
                       c_string("/sys/bus/event_source/devices/" + pmu + "/type"));
  };
  const auto named = [&](const char* type, const char* prefix, const Strings& names) -> Strings {
    return {fmt::format(".type = PERF_TYPE_{},", type),
            attr.config < names.size()
                ? fmt::format(".config = PERF_COUNT_{}_{},", prefix, names[attr.config])
                : fmt::format(".config = {:#x},", attr.config)};
  };
  if (!attr.probe.empty()) {
    const std::string returns =
        lower(text.name).ends_with("retprobe") ? ".config = 1 /* retprobe */," : ".config = 0,";
    if (attr.probe.starts_with('/')) {
      return {type_of("uprobe"), returns, ".uprobe_path = (long)\"/proc/self/exe\",",
              ".probe_offset = (char *)probed - __executable_start,"};
    }
    return {type_of("kprobe"), returns, ".kprobe_func = (long)GETPPID_SYMBOL,"};
  }
  if (attr.type == abi::type::kTracepoint) {
    return {".type = PERF_TYPE_TRACEPOINT,",
            fmt::format(".config = number_in({}),",
                        c_string("/sys/kernel/tracing/events/" + replace_all(text.name, ":", "/") +
                                 "/id"))};
  }
  if (attr.type == abi::type::kBreakpoint) {
    return {".type = PERF_TYPE_BREAKPOINT,",
            attr.bp_type == 2 ? ".bp_type = HW_BREAKPOINT_W,"
                              : fmt::format(".bp_type = {},", attr.bp_type),
            fmt::format(".bp_addr = {:#x}, .bp_len = {},", attr.config1, attr.config2)};
  }
  if (attr.type == abi::type::kSoftware) {
    return named("SOFTWARE", "SW",
                 {"CPU_CLOCK", "TASK_CLOCK", "PAGE_FAULTS", "CONTEXT_SWITCHES", "CPU_MIGRATIONS",
                  "PAGE_FAULTS_MIN"});
  }
  if (attr.type == abi::type::kHardware)
    return named("HARDWARE", "HW", {"CPU_CYCLES", "INSTRUCTIONS"});
  return {text.form == EventText::Form::kPmu ? type_of(text.name)
                                             : fmt::format(".type = {},", attr.type),
          fmt::format(".config = {:#x}, .config1 = {:#x}, .config2 = {:#x},", attr.config,
                      attr.config1, attr.config2)};
}

std::string attr_text(const Run& run, size_t index, const Draft& draft) {
  using namespace abi;
  const Event& event = run.events[index];
  Attr attr = event.attr;
  // The attr is the executor's, with no field left out: the kernel refuses some combinations, such
  // as an inherited PERF_SAMPLE_READ without PERF_SAMPLE_TID.
  if (event.leader == index) {
    attr.flags |= flag::kDisabled;
  } else {
    attr.flags &= ~(flag::kPinned | flag::kExclusive);
  }
  Strings pieces = source_fields(event, draft.events[index]);
  pieces[0].insert(0, "{");
  pieces.emplace_back(".size = sizeof(attr[0]),");
  add_bits(pieces, "sample_type", kSampleFields, attr.sample_type, "PERF_SAMPLE_");
  add_bits(pieces, "read_format", kReadFormats, attr.read_format, "PERF_FORMAT_");
  for (const AttrBit& bit : kAttrBits) {
    if (attr.has(bit.mask))
      pieces.push_back(fmt::format(".{} = {},", bit.name,
                                   (attr.flags & bit.mask) >> std::countr_zero(bit.mask)));
  }
  const Strings numbers = {attr.has(flag::kFreq) ? "sample_freq" : "sample_period",
                           attr.has(flag::kWatermark) ? "wakeup_watermark" : "wakeup_events",
                           "branch_sample_type",
                           "sample_regs_user",
                           "sample_regs_intr",
                           "sample_stack_user",
                           "sample_max_stack",
                           "clockid",
                           "aux_watermark",
                           "aux_sample_size",
                           "sig_data"};
  for (const AttrField& field : kAttrFields) {
    const uint64_t value = field.wide != nullptr ? attr.*field.wide : attr.*field.narrow;
    if (value == 0 || !contains(numbers, field.name)) continue;
    pieces.push_back(field.name.starts_with("sample_regs")
                         ? fmt::format(".{} = {:#x},", field.name, value)
                         : fmt::format(".{} = {},", field.name, value));
  }
  pieces.back().insert(pieces.back().size() - 1, "}");
  return replace_all(wrapped(pieces, "\t\t ", 88), "\t {", "\t{");
}

/// An expression in the event's number `e`, which has these values.
std::string by_event(const Strings& values) {
  std::string text = values.back();
  for (size_t i = values.size() - 1; i-- > 0;) {
    if (values[i] != values.back()) text = fmt::format("e == {} ? {} : {}", i, values[i], text);
  }
  return text;
}

std::string child_text(const Case& each) {
  const Draft& draft = each.recipe.draft;
  std::string text;
  if (each.needs.max_sample_rate > 0) {
    text += fmt::format(
        "\tif (number_in(\"/proc/sys/kernel/perf_event_max_sample_rate\") > {0})\n"
        "\t\terrx(125, \"to provoke throttling: sysctl kernel.perf_event_max_sample_rate={0}\");\n",
        each.needs.max_sample_rate);
  }
  if (draft.scope != Scope::kTask)
    text += "\tchoose_cpus(), targets = cpus;\n";
  else if (draft.has<op::Migrate>() || draft.on_each_cpu)
    text += "\tchoose_cpus();\n";
  if (draft.signal != Signal::kNone)
    text += fmt::format("\tsignal({}, on_signal);\n",
                        draft.signal == Signal::kSigtrap ? "SIGTRAP" : "SIGRTMIN");
  text +=
      "\tjob = mmap(NULL, sizeof(*job), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, "
      "0);\n";
  if (const auto* exec = std::get_if<op::Exec>(&draft.operations.back());
      exec != nullptr && !exec->program.inner.empty())
    text += fmt::format("\tif (argc > 1) return {}, 0; /* as exec_self() starts it */\n",
                        call_of(exec->program.inner[0]));
  text +=
      draft.signal == Signal::kRearm
          ? "\tstatic char stack[1 << 20]; /* the child's handler needs the event's descriptor */\n"
            "\tchild = clone(do_jobs, stack + sizeof(stack), CLONE_FILES | SIGCHLD, NULL);\n"
          : "\tif ((child = fork()) == 0) return do_jobs(NULL);\n";
  return text + "\tif (child < 0 || waitpid(child, NULL, WUNTRACED) < 0) err(125, \"fork\");\n";
}

}  // namespace

std::string read_macros(const Run& run, bool reads_losses) {
  using namespace abi::format;
  const uint64_t format = run.events[0].attr.read_format;
  const auto words = [&](uint64_t fields) {
    return static_cast<size_t>(std::popcount(format & fields));
  };
  const size_t first = (format & kGroup) == 0 ? 0 : 1 + words(kTimeEnabled | kTimeRunning);
  Strings places;
  for (size_t i = 0; i < run.events.size(); ++i)
    places.push_back(std::to_string(
        first == 0 ? 0 : first + ((i - run.events[i].leader) * (1 + words(kId | kLost)))));
  return fmt::format("#define COUNT_OF(e) read_word(e, {})\n", by_event(places)) +
         (reads_losses ? fmt::format("#define LOST_WORD {}\n", first + 1 + words(kId)) : "");
}

std::string setup_text(const Case& each, const Run& run) {
  const Draft& draft = each.recipe.draft;
  std::string text = "\tstruct perf_event_attr attr[EVENTS] = {\n";
  Strings leaders;
  for (size_t i = 0; i < run.events.size(); ++i) {
    text += attr_text(run, i, draft);
    leaders.push_back(run.events[i].leader == i ? "-1"
                                                : fmt::format("fd[t][{}]", run.events[i].leader));
  }
  text += "\t};\n" + child_text(each) +
          fmt::format(
              "\tfor (int t = 0; t < targets; t++) {{\n"
              "\t\tfor (int e = 0; e < EVENTS; e++)\n"
              "\t\t\tif ((fd[t][e] = syscall(SYS_perf_event_open, &attr[e], {}, {}, {}, 0)) < 0) "
              "err(125, \"open\");\n",
              run.system_wide ? "-1" : "child", draft.scope == Scope::kTask ? "-1" : "cpu[t]",
              by_event(leaders));
  if (run.events[0].attr.sample_period > 0) {
    // The program reads the rings only between jobs, so one that is drained gets room for a job.
    // A ring for each CPU must be smaller than a task's one ring, to fit RLIMIT_MEMLOCK.
    const std::string size =
        draft.drains || !draft.ring_pages
            ? fmt::format("getpagesize() + ({} << 20)",
                          (Draft::kUsualRingBytes >> 20) *
                              (draft.drains && draft.scope == Scope::kTask ? 2 : 1))
            : fmt::format("(1 + {}) * getpagesize()", std::bit_ceil(*draft.ring_pages));
    text += fmt::format(
        "\t\tring[t] = mmap(NULL, {}, PROT_READ | PROT_WRITE, MAP_SHARED, fd[t][0], 0);\n"
        "\t\tif (ring[t] == MAP_FAILED) err(125, \"mmap\");\n",
        size);
  }
  if (draft.signal == Signal::kOverflow || draft.signal == Signal::kRearm) {
    text +=
        "\t\tfcntl(fd[t][0], F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, child});\n"
        "\t\tfcntl(fd[t][0], F_SETSIG, SIGRTMIN), fcntl(fd[t][0], F_SETFL, O_ASYNC);\n";
  }
  text += "\t}\n";
  for (size_t i = 1; i < run.events.size(); ++i) {
    if (run.events[i].attr.sample_period > 0) text += fmt::format("\tset_output({}, 1);\n", i);
  }
  return text;
}

}  // namespace pmucheck
