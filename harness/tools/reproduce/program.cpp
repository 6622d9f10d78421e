#include "tools/reproduce/program.h"

#include <sys/wait.h>

#include <cmath>

#include "live/perf/process.h"
#include "oracle/checks/registry.h"
#include "scenario/running.h"
#include "scenario/workloads/children.h"
#include "tools/reproduce/printing.h"
#include "tools/reproduce/script.h"
#include "verdict/judge/judge.h"

namespace pmucheck {
namespace {

/// These show in any program that makes the calls: it, or its machine, does not reach the end.
constexpr const char* kFatalShapes = "hang panic operation-refused";

const Expectations kOfTheKernelsLog = {
    "errno", "kernel-warning", [](Printing& out) { out.add("follow_kernel_log();"); }, nullptr,
    [](Printing& out) {
      Strings words = words_of_trouble();
      for (std::string& each : words) each = c_string(each);
      out.add("expect_quiet_log((const char *[]){{\n\t\t{}, NULL }});", join(words, ",\n\t\t"));
    }};
const Expectations kOfReachingTheEnd = {"errno", kFatalShapes, nullptr, nullptr, [](Printing& out) {
                                          out.add("expect(\"the end is reached\", 1, 1, 1);");
                                        }};

/// The case's own check comes first. A violation can also be that of an invariant beside it.
Expectations expectations_for(const Original& original) {
  const std::string& own = original.planned.of.check->name;
  const auto shows = [&](const Expectations& each) {
    return contains(words_of(each.shapes), original.shape);
  };
  for (const Expectations& each : {kOfTheKernelsLog, kOfReachingTheEnd}) {
    if (shows(each)) return each;
  }
  const std::vector<Expectations> all = concatenated(
      concatenated(ledger_expectations(), invariant_expectations()), content_expectations());
  for (const Expectations& each : all) {
    if (each.check == own && (original.shape.empty() || shows(each))) return each;
  }
  for (const Expectations& each : all) {
    if (find_check(each.check)->on_every_trace && shows(each) &&
        !contains(original.planned.of.check->shapes, original.shape))
      return each;
  }
  throw NotReproducible(original.shape.empty()
                            ? "the check " + own
                            : fmt::format("the shape {} of the check {}", original.shape, own));
}

void require_encoded(const Original& original) {
  const Planned& planned = original.planned;
  const Draft& draft = original.draft();
  for (size_t i = 0; i < draft.events.size(); ++i) {
    const Event& event = planned.events[i];
    const bool is_looked_up =
        event.attr.type == abi::type::kTracepoint &&
        (!event.attr.probe.empty() || draft.events[i].name.find(':') != std::string::npos);
    const bool stands_in =
        planned.obstacle && event.attr.config == std::hash<std::string>()(draft.events[i].text);
    if (stands_in && !is_looked_up)
      throw NotReproducible(
          fmt::format("{} on a machine that cannot encode it; give --report the "
                      "report of one that can",
                      event.name));
  }
}

void require_usual_samples(const Run& run) {
  using namespace abi::sample;
  constexpr uint64_t kFirstFields = kIdentifier | kIp | kTid;
  if (std::ranges::any_of(run.events, [](const Event& each) {
        return takes_samples(each.attr) && (each.attr.sample_type & kFirstFields) != kFirstFields;
      }))
    throw NotReproducible("a sample_type without the identifier, the IP and the task");
}

/// Prints one step. The step after a workload can stop its event, and gives how many were printed.
size_t print_step(Printing& out, const Expectations& expectations, size_t index) {
  const Run& run = out.run();
  const Operation& operation = run.marks[index].operation;
  const bool is_stopped = ends_with_a_stop(run, index);
  const Strings earlier = std::exchange(out.statements, {});
  if (expectations.after_step != nullptr) expectations.after_step(out, index);
  const Strings judging = std::exchange(out.statements, earlier);

  const auto* call = std::get_if<op::Try>(&operation);
  const std::string name = fmt::format(
      "step {} ({})", index + 1, call != nullptr ? description_of(*call) : name_of(operation));
  if (!judging.empty() || call != nullptr || run.marks[index].work) out.add("");
  if (!judging.empty()) out.add("begin_step({});", c_string(name));
  if (judging.empty() && call != nullptr) out.add("step = {};", c_string(name));
  if (expectations.before_step != nullptr) expectations.before_step(out, index);
  print_operation(out, operation);
  // s390's sampling facility keeps a step's last samples until the event leaves the PMU.
  const bool stays_on =
      !is_stopped || std::holds_alternative<op::OpenNeighbour>(run.marks[index + 1].operation);
  if (run.marks[index].work && run.self_monitoring && run.least_period > 0 && stays_on)
    out.add("short_sleep();");
  if (is_stopped) print_operation(out, run.marks[index + 1].operation);
  if (call == nullptr) out.add("read_events();");
  out.add_all(judging);
  return is_stopped ? 2 : 1;
}

/// The prediction has two CPUs, and its second round stands for each CPU after the first.
void print_steps(Printing& out, const Expectations& expectations) {
  const size_t steps = out.run().marks.size();
  const size_t second_round = out.original.draft().on_each_cpu ? steps / 2 : steps;
  size_t index = 0;
  while (index < second_round) index += print_step(out, expectations, index);
  if (index >= steps) return;
  out.add("for (int nth = 1; nth < cpus; nth++) {{");
  const size_t first = out.statements.size();
  while (index + 1 < steps) index += print_step(out, expectations, index);
  for (std::string& each : std::span(out.statements).subspan(first))
    each = each.empty() ? "" : "\t" + replace_all(each, "\n", "\n\t");
  out.add("}}");
  if (index < steps) print_step(out, expectations, index);
}

std::string head_text(const Original& original) {
  const Case& each = original.planned.of;
  const Draft& draft = original.draft();
  std::string text = fmt::format(
      "{}: {} The test itself is main(), at the end. Build it with \"cc -O2\". It exits with 1 if "
      "the fault shows, with 0 if it does not, "
      "and with 125 if it cannot tell.",
      each.id, each.about.empty() ? each.check->invariant : each.about);
  if (draft.may_hang) text += " IT CAN HANG OR CRASH THE KERNEL.";
  if (draft.changes_system()) text += " It changes the machine's settings or CPUs while it runs.";
  return "/*\n" + wrapped(split(c_comment(text), ' '), " * ", 100) + " */\n";
}

std::string constants_text(const Printing& out) {
  const Draft& draft = out.original.draft();
  const size_t events = out.run().events.size();
  const size_t rivals = events + (draft.reference ? 1 : 0);
  Strings names;
  for (EventText each : draft.events) {
    each.leader = 0;
    names.push_back(c_string(events_text({each})));
  }
  std::string text = fmt::format(
      "enum {{ EVENTS = {}{}{}, OPENED = {} }};\n"
      "#ifndef WITHOUT_event_names\nstatic const char *const event_names[] = {{ {} }};\n#endif\n",
      events, draft.reference ? fmt::format(", REFERENCE = {}", events) : "",
      draft.rivals > 0 ? fmt::format(", RIVALS = {}", rivals) : "", rivals + draft.rivals,
      join(names, ", "));
  std::map<std::string, std::string> macros = out.macros;
  macros["IS_HARDWARE"] = out.first().kind() == Kind::kHardware ? "1" : "0";
  for (const std::string& name : portable_names("LIMIT_")) macros[name] = "0";
  for (const auto& [name, limit] : out.first().limits.all())
    macros["LIMIT_" + name] =
        std::isinf(limit.number) ? "1e9" : fmt::format("{:.10g}", limit.number);
  for (const auto& [name, value] : macros)
    text += fmt::format("#ifndef WITHOUT_{0}\n#define {0} {1}\n#endif\n", name, value);
  return text;
}

std::string main_text(const Printing& out) {
  std::string body;
  for (const std::string& statement : out.statements)
    body += statement.empty() ? "\n" : "\t" + statement + "\n";
  std::string variables;
  for (const std::string declaration :
       {"struct perf_event_attr copy", "struct attempt attempt", "long count", "long periods",
        "int woken", "int hung_up_early"}) {
    const std::string name = words_of(declaration).back();
    if (body.find("\t" + name + " = ") == std::string::npos) continue;
    const bool may_be_unread = declaration.starts_with("int");
    variables +=
        fmt::format("\t{}{};\n", declaration, may_be_unread ? " __attribute__((unused))" : "");
  }
  const auto* exec = std::get_if<op::Exec>(&out.original.draft().operations.back());
  if (exec != nullptr && exec->program.inner.empty())
    throw NotReproducible("a command that is no workload");
  if (exec != nullptr)
    body.insert(0, fmt::format("\tif (argc > 1) /* as exec_itself() starts it */\n\t\treturn {};\n",
                               workload_call(exec->program.inner[0])));
  return fmt::format("int main({})\n{{\n{}{}{}\treturn verdict();\n}}\n",
                     exec != nullptr ? "int argc, char **argv" : "void", variables,
                     variables.empty() ? "" : "\n", body);
}

/// What is due of exact events is said in the limits of known-work, whichever check asks.
std::vector<Limits> limits_of(const Original& original, const Profile& profile, const char* check) {
  const Case& each = original.planned.of;
  std::vector<Limits> by_event;
  for (const Event& event : outline_of(original.planned).events) {
    Limits& limits = by_event.emplace_back();
    for (const CheckType* type : {find_check("known-work"), each.check, find_check(check)}) {
      const Limits more = profile.limits_for(*type, event, each.id);
      for (const auto& [name, limit] : more.all()) limits.set(name, limit);
    }
  }
  return by_event;
}

ProgramParts parts_of(const Original& original, const Profile& profile) {
  const Expectations expectations = expectations_for(original);
  if (original.draft().overwrites && std::string_view(expectations.check) != "overwrite")
    throw NotReproducible("'overwrite' under another check than its own");
  const Prediction prediction(original, limits_of(original, profile, expectations.check));
  require_usual_samples(prediction.run());
  Printing out{original, prediction};
  if (expectations.prepare != nullptr) expectations.prepare(out);
  if (original.draft().has<op::AttachBpf>()) out.add("each_read = read_bpf_counts;");
  print_setup(out);
  print_steps(out, expectations);
  if (expectations.at_end != nullptr) {
    out.add("");
    if (expectations.after_step != nullptr) out.add("step = \"the run\";");
    const size_t before = out.statements.size();
    expectations.at_end(out);
    if (out.statements.size() == before)
      out.statements.resize(before - (expectations.after_step != nullptr ? 2 : 1));
  }
  const std::string main = main_text(out);
  // This comes last, so that its advice is given only where it would help.
  require_encoded(original);
  return {head_text(original), constants_text(out), main, out.traits};
}

Script script_of(const Original& original, const Profile& profile) {
  Original direct = original;
  direct.planned.of.recipe.draft.perf.reset();
  return {original, Prediction(direct, limits_of(direct, profile, "known-work"))};
}

}  // namespace

std::string program_text(const Original& original, const Profile& profile) {
  return original.draft().perf ? script_of(original, profile).text()
                               : cut_program(parts_of(original, profile));
}

bool has_program(const Original& original, const Profile& profile) {
  try {
    if (original.draft().perf) {
      script_of(original, profile);
    } else {
      parts_of(original, profile);
    }
    return true;
  } catch (const NotReproducible&) {
    return false;
  }
}

int run_program(const std::string& text) {
  const PerfHome folder;
  const Path program = folder.path() / "program";
  const bool is_script = text.starts_with("#!");
  const Path source = folder.path() / (is_script ? "program.sh" : "program.c");
  write_whole_file(source, text);
  if (!is_script) {
    if (const int status =
            run_tool({"cc", "-O2", "-pthread", "-o", program, source}, "gcc and libc6-dev");
        status != 0)
      throw HarnessError("cc " + ending_text(status) +
                         "; it needs libc's headers, and those of Linux 6.1 or later");
  }
  const int status = run_tool(is_script ? Strings{"sh", source} : Strings{program}, "");
  if (!WIFEXITED(status)) throw HarnessError("the program " + ending_text(status));
  return WEXITSTATUS(status);
}

}  // namespace pmucheck
