// What perf script and perf report print, against the file and the known work.

#include "oracle/checks/perf/readback.h"

#include "oracle/examine/synthetic.h"

namespace pmucheck {
namespace {

class PerfReadback final : public Check {
 public:
  explicit PerfReadback(const Subject& subject)
      : Check(subject), run_(subject.run()), model_(subject.model) {
    for (const PerfOutput& output : run_.perf->outputs) {
      const auto make = output.words.at(0) == "script" ? script_readback : report_readback;
      if (output.words[0] == "stat") continue;
      readers_.push_back(make(subject, output, found_));
      commands_.insert("perf " + output.words[0]);
    }
    for (const AddressRange& symbol : run_.perf->symbols) symbols_.emplace(symbol.begin, &symbol);
  }

  void on_sample(const Sample& sample) override {
    ++records_["SAMPLE"];
    if (sample.event >= run_.events.size()) return;
    const Attr& attr = run_.events[sample.event].attr;
    const uint64_t period = attr.samples(abi::sample::kPeriod) ? sample.period : attr.sample_period;
    ShownSample shown{sample, sample.event, period};
    first_time_ = std::min(first_time_, sample.time);
    shown.first_time = first_time_;
    describe(shown);
    if (sample.counts.empty()) show(shown);
    for (const Count& count : sample.counts) {
      const auto has_id = [&](const Event& each) { return std::ranges::count(each.ids, count.id); };
      shown.event =
          static_cast<size_t>(std::ranges::find_if(run_.events, has_id) - run_.events.begin());
      // The counts of an inherited event are those of each thread.
      const uint32_t tid = attr.has(abi::flag::kInherit) ? sample.tid : 0;
      shown.period = count.value - std::exchange(last_counts_[{count.id, tid}], count.value);
      if (shown.period > 0 && shown.event < run_.events.size()) show(shown);
    }
  }
  void on_comm(const Comm& /*comm*/) override { ++records_["COMM"]; }
  void on_task(const Task& task) override {
    ++records_[fmt::format("{}({}:{}):({}:{})", task.exits ? "EXIT" : "FORK", task.pid, task.tid,
                           task.parent_pid, task.parent_tid)];
  }
  void on_switch(const Switch& change) override {
    ++records_[!change.out ? "SWITCH IN" : change.preempted ? "SWITCH OUT preempt" : "SWITCH OUT"];
  }
  void on_lost(const Lost& lost) override {
    if (!lost.only_samples) ++records_[fmt::format("LOST {}", lost.count)];
  }
  void on_other(const OtherRecord& other) override {
    if (other.type == abi::record::kMmap) ++records_["MMAP"];
    if (other.type == abi::record::kMmap2) ++records_["MMAP2"];
  }

  Finding finish(const Seen& /*seen*/) override {
    for (const auto& reader : readers_) reader->finish(records_);
    const JsonValue metrics = {{"commands", uint64_t{readers_.size()}}, {"samples", shown_}};
    if (const auto finding = found_.finding(metrics)) return *finding;
    if (are_few(subject_, shown_)) return too_few(shown_, "samples", metrics);
    return holds(fmt::format("the output of {} has the file's {} samples",
                             join({commands_.begin(), commands_.end()}, " and "), grouped(shown_)),
                 metrics);
  }

 private:
  void show(const ShownSample& shown) {
    ++shown_;
    for (const auto& reader : readers_) reader->add(shown);
  }

  [[nodiscard]] KnownPlace place_of(uint64_t address, bool in_kernel, bool is_ours) const {
    KnownPlace place{address, in_kernel};
    if (!in_kernel && !is_ours) return place;
    if (auto after = symbols_.upper_bound(address); after != symbols_.begin()) {
      const auto [first, end] = symbols_.equal_range((--after)->first);
      for (auto each = first; each != end; ++each) {
        const AddressRange& symbol = *each->second;
        if (symbol.holds(address) && (symbol.caller == kKernelSymbol) == in_kernel)
          place.functions.push_back(&symbol);
      }
    }
    if (in_kernel) return place;
    place.is_in_no_known_function = place.functions.empty();
    for (const AddressRange& code : run_.code) {
      if (code.holds(address) && code.name.starts_with('/') && !code.name.ends_with(')'))
        place.object = &code;
    }
    return place;
  }

  [[nodiscard]] std::optional<std::vector<KnownPlace>> frames_of(const Sample& sample,
                                                                 bool is_ours) const {
    const Attr& attr = run_.events[sample.event].attr;
    if (attr.samples(abi::sample::kStackUser) ||
        (attr.branch_sample_type & abi::branch::kCallStack) != 0)
      return std::nullopt;
    std::vector<KnownPlace> frames;
    bool in_kernel = false;
    for (const uint64_t entry : sample.callchain) {
      if (entry < abi::kContextMax) {
        frames.push_back(place_of(entry, in_kernel, is_ours));
      } else if (entry == abi::kContextKernel || entry == abi::kContextUser) {
        in_kernel = entry == abi::kContextKernel;
      } else {
        return std::nullopt;
      }
    }
    return frames;
  }

  void describe(ShownSample& shown) const {
    const Sample& sample = shown.sample;
    const Step& step = model_.step_at(sample.time);
    const bool is_ours = model_.cpus_of(sample.tid, sample.time).has_value() &&
                         run_.events[sample.event].made_by.empty();
    const bool in_kernel = (sample.misc & abi::misc::kModeMask) != abi::misc::kUser;
    // A task that stays keeps the name that it had at its fork.
    if (is_ours && step.work != nullptr && (sample.tid == run_.pid || !step.work->tasks_stay) &&
        (sample.tid == run_.pid || std::ranges::count(step.work->tasks, sample.tid) > 0))
      shown.comm = step.work->name;
    shown.place = place_of(sample.ip, in_kernel, is_ours);
    shown.frames = frames_of(sample, is_ours);
    for (const Branch& branch : sample.branches) {
      shown.branches.emplace_back(place_of(branch.from, is_in_kernel_half(branch.from), is_ours),
                                  place_of(branch.to, is_in_kernel_half(branch.to), is_ours));
    }
    const std::vector<AddressRange>& all = run_.perf->symbols;
    if (in_kernel || shown.place.functions.empty()) return;
    for (const AddressRange* function = shown.place.functions[0];
         function != nullptr && shown.callers.size() < all.size();
         function = caller_among(all, *function))
      shown.callers.push_back(function->name);
  }

  const Run& run_;
  const Model& model_;
  Mismatches found_;
  std::vector<std::unique_ptr<Readback>> readers_;
  std::set<std::string> commands_;
  std::multimap<uint64_t, const AddressRange*> symbols_;
  std::map<std::pair<uint64_t, uint32_t>, uint64_t> last_counts_;  // by id and thread
  RecordCounts records_;
  uint64_t shown_ = 0;
  uint64_t first_time_ = UINT64_MAX;
};

/// perf script prints 1,000 samples. It leaves out `dropped` of them, and gives `misnamed` another
/// function.
std::vector<Capture> plant_in_script(const Event& event, double dropped, double misnamed) {
  Synthetic made(event, 1000);
  const AddressRange& function = synthetic_functions()[0];
  std::string text;
  made.steady(1000, 1000, [&](uint64_t i, uint64_t time) {
    made.sample(time).sample.ip = function.begin;
    if (is_hit(dropped, i)) return;
    text += fmt::format("{} 0.{:09}: {:x} {}\n", Synthetic::kPid, time, function.begin,
                        is_hit(misnamed, i) ? "[unknown]" : function.name);
  });
  made.run().perf = {.outputs = {{{"script", "--ns", "-F", "tid,time,ip,sym"}, text}},
                     .symbols = {function}};
  return {made.capture()};
}

}  // namespace

CheckType perf_readback_check() {
  return {.name = "perf-readback",
          .hurts = "anyone who reads a profile with this command",
          .invariant =
              "perf script and perf report give the samples, periods, tasks, symbols and stacks "
              "that the file and the known work hold.",
          .source = "perf-script(1) and perf-report(1).",
          .shapes = {"script-misses-sample", "script-adds-sample", "script-wrong-field",
                     "script-wrong-stack", "script-out-of-order", "script-wrong-records",
                     "report-wrong-row", "report-wrong-total", "report-wrong-stack",
                     "report-wrong-mode", "report-out-of-order", "report-wrong-header"},
          .limits = {{"unwound_wrongly", kShare,
                      "stack dumps from which perf may fail to get the known callers"},
                     least_records()},
          .understands = any_run(),
          .lacks =
              [](const Model& model) {
                const auto& perf = model.run().perf;
                return unless(perf && !perf->outputs.empty(), "'read' under the key 'perf'");
              },
          .make = make_check<PerfReadback>,
          .on_every_trace = true,
          .tells_beside = true,
          .intake = Intake::kWholeFile,
          .faults = {{"print fewer samples", "share", 1e-3, 1e-3, kAnyKind,
                      [](const Planting& in) { return plant_in_script(in.event, in.size, 0); }},
                     {"print another function", "share", 1e-3, 1e-3, kAnyKind,
                      [](const Planting& in) { return plant_in_script(in.event, 0, in.size); }}}};
}

}  // namespace pmucheck
