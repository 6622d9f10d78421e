#include "live/perf/tool.h"

#include <unistd.h>

#include "abi/perftext/listings.h"
#include "base/clock.h"
#include "live/bpf/program.h"
#include "live/perf/process.h"
#include "scenario/workloads/children.h"
#include "scenario/workloads/self.h"

namespace pmucheck {
namespace {

constexpr const char* kGivePerf =
    "install perf (Debian's package is linux-perf), or give --perf FILE";

/// As a shell finds a program; empty if there is none.
Path find_program(const std::string& name) {
  const char* search = std::getenv("PATH");
  const bool is_path = name.find('/') != std::string::npos;
  for (const std::string& folder :
       is_path || search == nullptr ? Strings{"."} : split(search, ':')) {
    std::error_code ignored;
    const Path file = std::filesystem::absolute(Path(folder) / name, ignored).lexically_normal();
    if (std::filesystem::is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0)
      return file;
  }
  return {};
}

}  // namespace

PerfTool::PerfTool(const std::string& given) : path_(find_program(given.empty() ? "perf" : given)) {
  if (path_.empty() && !given.empty()) path_ = find_program("./" + given);
  trouble_ = given.empty() ? "there is no perf on PATH" : "there is no such program";
  if (!given.empty() && version().empty())
    throw InputError(
        fmt::format("--perf {}: {}; give the path of a perf that runs here", given, trouble_));
}

const std::string& PerfTool::version() const {
  if (version_) return *version_;
  std::string& version = version_.emplace();
  if (path_.empty()) return version;
  try {
    const Strings words = words_of(split(answer_to({"version", "--build-options"}), '\n')[0]);
    if (words.size() > 2 && words[0] == "perf" && words[1] == "version") version = words[2];
    trouble_ = fmt::format("{} gives no version, but says '{}'", path_.string(), join(words, " "));
  } catch (const std::runtime_error& error) {
    trouble_ = error.what();
  }
  return version;
}

const PerfTool& PerfTool::on_path() {
  static const PerfTool tool("");
  return tool;
}

const std::string& PerfTool::answer_to(const Strings& words) const {
  constexpr uint64_t kPatience = 30 * kSecond;
  if (!answers_.contains(words)) {
    const PerfHome home;
    PerfProcess perf({concatenated({path_.string()}, words), now() + kPatience}, home);
    perf.wait();
    answers_[words] = perf.output() + perf.errors();
  }
  return answers_.at(words);
}

void PerfTool::require_options(const Strings& words) const {
  const auto options = parse_perf_help(answer_to({words.at(0), "-h"}));
  for (const std::string& word : words) {
    const std::string name = word.substr(0, word.find('='));
    // perf turns any switch around with "no-".
    const auto found =
        options.find(options.contains(name) ? name : replace_all(name, "--no-", "--"));
    if (!name.starts_with("--") || (found != options.end() && found->second)) continue;
    const bool needs_skeletons = name == "--off-cpu" || name == "--bpf-counters";
    throw Unsupported(
        needs_skeletons
            ? fmt::format("perf {} is built without BPF skeletons, which {} needs", version(), name)
            : fmt::format("perf {} {} has no {}", version(), words[0], name),
        needs_skeletons ? "give --perf a perf that is built with BUILD_BPF_SKEL=1"
                        : "give --perf a newer perf");
  }
}

void PerfTool::require_fit_for(const Scenario& scenario, const Host& host) const {
  if (version().empty()) throw Unsupported(trouble_, kGivePerf);
  if (!proc_is_ours()) {
    throw Unavailable("/proc is not of this PID namespace, so perf cannot find the workload there",
                      "mount one that is, as with 'unshare --mount-proc'");
  }
  const Draft& draft = scenario.draft();
  const PerfUse use = draft.perf.value_or(PerfUse{});
  const auto features = parse_build_options(answer_to({"version", "--build-options"}));
  // An old perf does not list what it always has.
  const auto require_built = [&](bool is_needed, const Strings& any_of, const char* what) {
    const auto has = [&](const std::string& name) {
      return features.contains(name) && features.at(name);
    };
    if (is_needed && features.contains(any_of[0]) && std::ranges::none_of(any_of, has))
      throw Unsupported(fmt::format("perf {} is built without {}", version(), what),
                        "give --perf a perf that has it");
  };
  const bool uses_bpf = use.has_option("--off-cpu") || use.has_option("--bpf-counters");
  const auto is_tracepoint = [](const Event& each) {
    return each.attr.type == abi::type::kTracepoint;
  };
  // perf's help tells whether it has its other BPF options, but lists --filter in every build. A
  // perf that is too old to list its skeletons has no BPF filters.
  const bool filters = use.has_option("--filter");
  if (filters && !(features.contains("bpf_skeletons") && features.at("bpf_skeletons")))
    throw Unsupported(fmt::format("perf {} has no BPF filter for samples", version()),
                      "give --perf a newer perf that is built with BUILD_BPF_SKEL=1");
  require_built(use.has_option("-z"), {"zstd"}, "zstd");
  require_built(use.call_graph.starts_with("dwarf"), {"libunwind", "libdw-dwarf-unwind"},
                "a DWARF unwinder");
  require_built(std::ranges::any_of(scenario.events(), is_tracepoint), {"libtraceevent"},
                "libtraceevent");
  require_built(!use.read.empty(), {"libelf"}, "libelf");
  require_options(
      concatenated(perf_words(draft), needs_control(draft) ? Strings{"--control"} : Strings{}));
  if (uses_bpf || filters) require_bpf_with_btf(host);
  if (use.has_option("--bpf-counters") &&
      kernel_text("/proc/mounts").find(" /sys/fs/bpf bpf ") == std::string::npos)
    throw Unsupported("perf stat --bpf-counters pins a map in /sys/fs/bpf, which is not mounted",
                      "mount it with 'mount -t bpf bpf /sys/fs/bpf'");
}

}  // namespace pmucheck
