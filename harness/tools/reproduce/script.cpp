#include "tools/reproduce/script.h"

#include "tools/reproduce/printing.h"

namespace pmucheck {
namespace {

constexpr const char* kPreamble = R"sh(set -u
perf=${PERF:-perf}
command -v "$perf" >/dev/null || { echo "there is no $perf; set PERF" >&2; exit 125; }
perf=$(realpath "$(command -v "$perf")") && folder=$(mktemp -d) && cd "$folder" || exit 125
cgroup=
trap 'rm -rf "$folder"; [ -z "$cgroup" ] || rmdir "$cgroup/below" "$cgroup"' EXIT
export HOME="$folder" LC_ALL=C PERF_CONFIG=/dev/null PERF_PAGER=cat
tests=0 failed=0

# Usage: expect WHAT SEEN LEAST [MOST]
expect() {
	tests=$((tests + 1))
	[ "${2:-0}" -ge "$3" ] && [ "${2:-0}" -le "${4:-${2:-0}}" ] || { printf 'not '; failed=1; }
	echo "ok $tests $1: saw ${2:-0}, expected $3 to ${4:-any number}"
}

)sh";

bool attaches(const PerfUse& use) {
  return use.target == PerfUse::Target::kPid || use.target == PerfUse::Target::kTid ||
         use.until != PerfUse::Until::kCommand;
}

/// The workload takes the steps by itself, and gives perf its orders through a fifo.
ProgramParts workload_of_script(const Original& original, const Prediction& prediction) {
  const Draft& draft = original.draft();
  const PerfUse& use = *draft.perf;
  Printing out{original, prediction};
  out.add("share_job(), child = getpid();");
  if (draft.has<op::Migrate>()) out.add("choose_cpus(1, CPU_SETSIZE);");
  if (draft.scope == Scope::kCgroup) out.add("write_file(CGROUP \"/cgroup.procs\", child);");
  if (use.until != PerfUse::Until::kCommand) out.add("tell_perf(\"ping\");");
  for (const Operation& operation : draft.operations) {
    // perf is told of a first disable or filter on its command line.
    const bool is_option = &operation == draft.operations.data();
    if (std::holds_alternative<op::Disable>(operation)) {
      if (!is_option) out.add("tell_perf(\"disable\");");
    } else if (std::holds_alternative<op::Enable>(operation)) {
      out.add("{}", use.delay == 0 ? "tell_perf(\"enable\");"
                                   : fmt::format("usleep({});", 1500 * use.delay));
    } else if (std::holds_alternative<op::Drain>(operation)) {
      if (use.has_option("--switch-output=signal"))
        out.add("tell_perf(\"ping\"), kill(needed_number(\"pid\"), SIGUSR2), usleep(200000);");
      out.add("tell_perf(\"ping\"), tell_perf(\"ping\");");
    } else if (!std::holds_alternative<op::SetFilter>(operation)) {
      print_operation(out, operation);
    }
    if (use.repeats) break;
  }
  out.traits.insert("keeps_frames");
  return {"", "enum { OPENED = 1 };\n",
          fmt::format("int main(void)\n{{\n\t{}\n\treturn 0;\n}}\n", join(out.statements, "\n\t")),
          out.traits};
}

std::string perf_commands(const Draft& draft) {
  const PerfUse& use = *draft.perf;
  std::string line = "\"$perf\" " + shell_line(perf_words(draft, {"PID", "CPU", "perf-selftest"}));
  line = replace_all(replace_all(line, " PID", " \"$workload\""), " CPU", " \"$last_cpu\"");
  // The workload signals perf, which is not its parent if it attaches.
  if (use.has_option("--switch-output=signal"))
    line.insert(0, R"(sh -c 'echo $$ >pid; exec "$@"' sh )");
  if (draft.samples() && !use.defaults) line += " --no-bpf-event";
  if (draft.samples() || !use.read.empty()) line += use.pipe ? " -o -" : " -o perf.data";
  if (needs_control(draft)) line += " --control fifo:control,ack";
  const std::string outputs = use.pipe ? " >perf.data 2>errors" : " 2>errors";
  std::string text = needs_control(draft) ? "mkfifo control ack\n" : "";
  if (use.target == PerfUse::Target::kCpu)
    text += "last_cpu=$(sed -n 's/^Cpus_allowed_list:.*[^0-9]//p' /proc/self/status)\n";
  if (draft.scope == Scope::kCgroup)
    text +=
        "mkdir -p /sys/fs/cgroup/perf-selftest/below && cgroup=/sys/fs/cgroup/perf-selftest || "
        "exit 125\n";
  if (!attaches(use)) return text + line + outputs + " -- ./workload\nstatus=$?\n";
  if (use.until == PerfUse::Until::kCommand)
    return text +
           "# The workload starts when perf's command opens the fifo, and its end closes that.\n"
           "mkfifo running\n./workload 3>running & workload=$!\n" +
           line + outputs +
           " -- cat running\n"
           "status=$?\nkill \"$workload\" 2>/dev/null\n"
           "# If perf sees the workload end first, it ends its command and itself with SIGTERM.\n"
           "[ \"$status\" != 143 ] || status=0\n";
  text += "./workload & workload=$!\n" + line + outputs + " & tool=$!\nwait \"$workload\"\n";
  if (use.until == PerfUse::Until::kInterrupt) text += "kill -INT \"$tool\"\n";
  return text + "wait \"$tool\"\nstatus=$?\n[ \"$status\" != 130 ] || status=0\n";
}

/// The sum of the ledger's rows. The start of the workload's program can add any number of page
/// faults, cycles and time, and so can other tasks on a whole CPU.
Range total_due(const Draft& draft, const Prediction& prediction) {
  if (draft.frequency > 0) return {};
  const Subject first = prediction.subject();
  const Ledger ledger(first, Against::kKnownWork);
  Range total{0, 0};
  for (const Step& step : first.model.steps()) {
    const Workload* workload = workload_of(prediction.run().marks[step.index].operation);
    if (workload == nullptr) continue;
    const Range due = (draft.samples() ? ledger.written(&step) : ledger.counted(step)).bounds();
    const bool is_known = workload->innermost()["ms"] == 0;
    total = {total.least + (is_known ? due.least : 0),
             is_known ? plus(total.most, due.most) : Range::kAny};
    if (draft.perf->repeats) break;
  }
  const Source source = source_of(first.event());
  if ((source != Source::kSyscall && source != Source::kWrite) || first.model.counts_strangers())
    total.most = Range::kAny;
  if (draft.perf->target == PerfUse::Target::kCpu || draft.overwrites ||
      first.kind() != Kind::kSoftware)
    total.least = 0;
  return total;
}

}  // namespace

Script::Script(const Original& original, const Prediction& prediction)
    : workload_(workload_of_script(original, prediction)) {
  const Case& each = original.planned.of;
  const Draft& draft = original.draft();
  const PerfUse& use = *draft.perf;
  if (!draft.drains) throw NotReproducible("a perf that is stopped while its rings fill");
  if (use.target == PerfUse::Target::kTid && draft.scope == Scope::kInherit)
    throw NotReproducible("a thread that runs before perf starts");
  head_ =
      "#!/bin/sh\n" +
      wrapped(words_of(printable(fmt::format(
                  "{}: {} This script needs cc, and runs $PERF or the perf on PATH. It exits with "
                  "1 if the "
                  "fault shows, with 0 if it does not, and with 125 if it cannot tell.{}",
                  each.id, each.about, draft.may_hang ? " IT CAN HANG OR CRASH THE KERNEL." : ""))),
              "# ", 100);
  commands_ =
      perf_commands(draft) +
      "sed 's/^/# /' errors\n"
      "! grep -qiE 'not supported| lost |no permission|perf_event_paranoid|unknown option' errors "
      "|| exit 125\n"
      "expect \"perf's exit status\" \"$status\" 0 0\n";
  Strings shapes = {"", "perf-failed", "hang", "panic"};
  const Range due = total_due(draft, prediction);
  const std::string bounds =
      fmt::format("{}{}", due.least, due.most == Range::kAny ? "" : fmt::format(" {}", due.most));
  const bool has_usual_table = use.options.empty() && draft.events.size() == 1 &&
                               prediction.subject().kind() == Kind::kSoftware;
  // A recording that was written to a pipe is read from one, as the case reads it.
  const auto reading = [&](const std::string& words) {
    return use.pipe ? R"(cat "$file" | "$perf" )" + words + " -i -"
                    : R"("$perf" )" + words + R"( -i "$file")";
  };
  if (draft.samples()) {
    const std::string lines = reading("script -G -F event") + " | wc -l";
    // In a pipe's recording, report --stats can fail on compressed records and on tracing data.
    const std::string samples =
        use.pipe ? lines
                 : reading("report --stats") + " | awk '/SAMPLE events:/ { print $3; exit }'";
    const bool compares_lines = draft.events.size() == 1 && !draft.events[0].has('S') &&
                                !use.has_option("--off-cpu") && !use.pipe;
    commands_ += fmt::format(
        "samples=0 lines=0\nfor file in perf.data*; do\n\tmore=$({})\n"
        "\tsamples=$((samples + ${{more:-0}}))\n{}done\n"
        "expect \"samples in perf's file\" \"$samples\" {}\n",
        samples, compares_lines ? "\tlines=$((lines + $(" + lines + ")))\n" : "",
        draft.events.size() == 1 && due.least + (due.most == Range::kAny ? 0 : 1) > 0 ? bounds
                                                                                      : "1");
    shapes.insert(shapes.end(), {"no-samples", "silent"});
    if (compares_lines) {
      commands_ +=
          "expect \"samples that perf script prints\" \"$lines\" \"$samples\" \"$samples\"\n";
    }
  } else if (has_usual_table) {
    commands_ += fmt::format(
        "expect \"perf stat's count\" \"$(awk '$1 ~ /^[0-9]+$/ {{ print $1; exit }}' errors)\" "
        "{}\n",
        bounds);
  }
  if (draft.events.size() == 1 && (draft.samples() || has_usual_table)) {
    const std::string things = draft.samples() ? "samples" : "count";
    if (due.most != Range::kAny)
      shapes.insert(shapes.end(), {things + "-short", things + "-excess"});
  }
  for (const std::string& line : use.read) {
    // Such a word stands for a time, a task or a CPU that only a run knows.
    if (line.find(" @") != std::string::npos) {
      std::erase(shapes, "perf-failed");
      continue;
    }
    const std::string words = shell_line(words_of(line));
    commands_ += fmt::format(
        "for file in perf.data*; do\n\t{} >printed 2>&1\n"
        "\texpect {} \"$?\" 0 0\n\tsed 's/^/# /; 20q' printed\ndone\n",
        reading(words), shell_quote("the exit status of perf " + words));
  }
  commands_ += "echo \"1..$tests\"\nexit \"$failed\"\n";
  if (!contains(shapes, original.shape))
    throw NotReproducible(fmt::format("the shape {} of a run through perf", original.shape));
}

std::string Script::text() const {
  return head_ + kPreamble + "cat >workload.c <<'END'\n" + cut_program(workload_) +
         "END\n${CC:-cc} -O2 -pthread -o workload workload.c || exit 125\n\n" + commands_;
}

}  // namespace pmucheck
