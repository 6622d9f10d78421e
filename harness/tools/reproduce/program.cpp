#include "tools/reproduce/program.h"

#include <deque>

#include "oracle/checks/registry.h"
#include "tools/reproduce/c_text.h"

namespace pmucheck {
namespace {

/// The scenario's outline, with what each workload will say of itself for certain. The model then
/// tells what is due without a run.
Run predicted_run(const Scenario& scenario) {
  Run run = scenario.outline();
  uint32_t last_pid = run.pid = 1;
  size_t migrations = 0;
  for (Mark& mark : run.marks) {
    if (std::holds_alternative<op::Migrate>(mark.operation))
      mark.result = run.cpus[migrations++ % run.cpus.size()];
    const Workload* workload = workload_of(mark.operation);
    if (workload == nullptr) continue;
    Work& work = mark.work.emplace();
    work.known = known_of(*workload, (*workload)["count"]);
    work.tasks_are_threads = workload->name == "threads";
    work.tasks_stay = workload->name == "resident";
    const bool starts_one = work.tasks_stay || workload->name == "idle-child";
    for (uint64_t left = starts_one ? 1 : (*workload)["threads"] + (*workload)["children"];
         left > 0; --left)
      work.tasks.push_back(++last_pid);
  }
  return run;
}

void require_printable(const Planned& planned) {
  const Draft& draft = planned.of.recipe.draft;
  const auto refuse_if = [](bool has, const std::string& what) {
    if (has) throw NotReproducible(what);
  };
  refuse_if(draft.perf.has_value(), "a run through perf");
  refuse_if(draft.scope == Scope::kCgroup, "'scope: cgroup'");
  refuse_if(draft.self_monitoring, "'self_monitoring'");
  refuse_if(draft.may_hang, "a case that can hang a kernel");
  refuse_if(draft.rivals > 0, "'rivals'");
  refuse_if(draft.overwrites, "'overwrite'");
  refuse_if(draft.frequency > 0, "a 'frequency'");
  refuse_if(draft.raw_attr.contains("read_format"), "a read format in 'raw_attr'");
  refuse_if(draft.signal != Signal::kNone && draft.has<op::Exec>(), "a 'signal' across a command");
  for (size_t i = 0; i < draft.events.size(); ++i) {
    const Event& event = planned.events[i];
    const bool is_looked_up =
        event.attr.type == abi::type::kTracepoint &&
        (!event.attr.probe.empty() || draft.events[i].name.find(':') != std::string::npos);
    const bool stands_in =
        planned.obstacle && event.attr.config == std::hash<std::string>()(draft.events[i].text);
    refuse_if(stands_in && !is_looked_up,
              fmt::format("{} on a machine that cannot encode it", event.name));
  }
}

std::string head_text(const Case& each, const Expectations& expectations) {
  const std::string text = fmt::format(
      "{}: {} This program holds {}. Build it with \"cc -O2\". It exits with 1 if the fault shows, "
      "0 if it "
      "does not, and 125 if it cannot tell.",
      each.id, each.about.empty() ? each.check->invariant : each.about, expectations.summary);
  return "/*\n" + wrapped(split(c_comment(text), ' '), " * ", 100) + " */\n";
}

std::string constants_text(const Draft& draft, const Run& run, const Expectations& expectations,
                           const std::string& main_text) {
  uint64_t gap = 0;  // microseconds to spin after each event; the longest that any workload has
  for (const Workload& each : draft.workloads()) gap = std::max(gap, each.innermost()["gap"]);
  std::string text =
      fmt::format("enum {{ EVENTS = {}, MOST_CPUS = 4, ANY = -1{} }};\n", run.events.size(),
                  gap > 0 ? fmt::format(", GAP_NS = {}", gap * 1000) : "");
  if (main_text.find("cpu_ns") != std::string::npos) {
    text +=
        "#define NS(time) (time.tv_sec * 1000000000L + time.tv_usec * 1000)\n"
        "#define CPU_NS(usage) (NS(usage.ru_utime) + NS(usage.ru_stime))\n";
  }
  return text + read_macros(run, expectations.reads_losses);
}

}  // namespace

std::string program_text(const Planned& planned, const Profile& profile, const std::string& shape) {
  const Case& each = planned.of;
  const Draft& draft = each.recipe.draft;
  Run run = predicted_run({draft, planned.events, {0, 1}});
  // What is due of exact events is said in the limits of known-work, whichever check asks.
  Limits limits = profile.limits_for(*find_check("known-work"), run.events[0], each.id);
  const Limits own = profile.limits_for(*each.check, run.events[0], each.id);
  for (const auto& [name, limit] : own.all()) limits.set(name, limit);
  const Tally no_records(run);
  std::deque<Model> models;
  std::vector<Subject> events;
  events.reserve(run.events.size());
  for (size_t i = 0; i < run.events.size(); ++i)
    events.push_back({models.emplace_back(run, i), limits, no_records});
  const Expectations expectations = expectations_of(*each.check, events[0]);
  require_printable(planned);
  if (!shape.empty() && !contains(expectations.shapes, shape))
    throw NotReproducible(fmt::format("the shape {}, which its bounds would not show", shape));
  using namespace abi::format;
  const uint64_t usual =
      kTimeEnabled | kTimeRunning | kId | kGroup | (expectations.reads_losses ? kLost : 0);
  for (Event& event : run.events) event.attr.read_format = draft.read_format.value_or(usual);

  std::string text =
      draft.has<op::Exec>() ? "int main(int argc, char **argv) {\n" : "int main(void) {\n";
  text += setup_text(each, run);
  const auto add = [&](const Strings& statements) {
    for (const std::string& statement : statements) text += "\t" + statement + "\n";
  };
  size_t migrations = 0;
  add(draft.signal == Signal::kRearm
          ? Strings{"job->fd = fd[0][0], control(0, PERF_EVENT_IOC_REFRESH, 1);"}
          : statements_of(op::Enable{}, run, migrations));
  text += "\n";
  for (size_t i = 0; i < run.marks.size(); ++i) {
    add(statements_of(run.marks[i].operation, run, migrations));
    add(expectations.after(events, i));
  }
  if (draft.expects_throttling)
    add({"if (!throttles && !failed) errx(125, \"the event was never throttled\");"});
  text += "\treturn failed;\n}\n";
  const Attr& first = run.events[0].attr;
  Strings traits;
  if (draft.drains) traits.emplace_back("drains");
  // See "A signal for each page fault" in docs/results/findings.md.
  if ((draft.signal == Signal::kOverflow || draft.signal == Signal::kRearm) &&
      first.is_software(abi::software::kPageFaults) && first.sample_period == 1)
    traits.emplace_back("each_fault");
  return head_text(each, expectations) +
         with_its_parts(constants_text(draft, run, expectations, text), text, traits);
}

bool has_program(const Planned& planned, const Profile& profile, const std::string& shape) {
  try {
    return !program_text(planned, profile, shape).empty();
  } catch (const NotReproducible&) {
    return false;
  }
}

}  // namespace pmucheck
