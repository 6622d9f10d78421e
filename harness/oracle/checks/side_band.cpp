// The records beside samples say what the workload knows that it did.

#include "abi/records/bytes.h"
#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"

namespace pmucheck {
namespace {

class SideBand final : public Check {
 public:
  explicit SideBand(const Subject& subject)
      : Check(subject), model_(subject.model), slack_(whole(subject.limits["time_slack"])) {
    const uint32_t pid = model_.run().pid;
    for (const Step& step : model_.steps()) {
      for (const Notice& notice : step.work != nullptr ? step.work->notices : std::vector<Notice>())
        await(step, notice);
      if (step.execs)
        await(step,
              {abi::record::kComm, abi::flag::kComm, abi::misc::kCommExec, pid, pid, {pid, pid}});
      if (step.execs || step.exit) {
        await(step, {abi::record::kExit,
                     abi::flag::kTask | abi::flag::kComm | abi::flag::kMmap | abi::flag::kMmapData,
                     0,
                     pid,
                     pid,
                     {pid, Notice::kAny, pid, Notice::kAny, Notice::kAny}});
      }
    }
  }

  void on_raw(const RawRecord& record) override {
    if (record.event != model_.event() || side_band_layout(record.type) == nullptr) return;
    const SideBandFields fields = decode_side_band_fields(record);
    for (Awaited& awaited : awaited_) {
      if (awaited.notice.type != record.type || awaited.step != &model_.step_at(record.time))
        continue;
      Strings wrong = differences(awaited, record, fields);
      if (wrong.empty()) {
        ++awaited.matches;
        judge_sample_id(awaited, record);
      } else if (awaited.nearest.empty() || wrong.size() < awaited.nearest.size()) {
        awaited.nearest = std::move(wrong);
      }
    }
  }

  Finding finish(const Seen& seen) override {
    uint64_t due = 0;
    Strings missing;
    for (const Awaited& awaited : awaited_) {
      const std::string what = describe(awaited);
      due += awaited.is_due ? 1 : 0;
      if (!awaited.is_due) {
        found_.unless(awaited.matches == 0, "record-unasked",
                      "{} is written, though the event is off, does not ask for it or does not "
                      "follow its task",
                      what);
      } else if (awaited.matches > 0) {
        // A program can execute another.
        found_.unless(awaited.matches == 1 || awaited.step->execs, "record-repeated",
                      "{} is written {} times", what, awaited.matches);
      } else {
        missing.push_back(fmt::format(
            "{} is missing{}", what,
            awaited.nearest.empty() ? "" : "; the nearest has " + join(awaited.nearest, ", ")));
      }
    }
    const Settlement settled = settle(Ledger(subject_).recorded(due, due - missing.size()));
    for (const std::string& reason : missing)
      found_.add(settled, {"record-missing", sign_if(missing.size() == due, "none-written")},
                 reason);
    const JsonValue metrics = {{"due", due},
                               {"not_due", awaited_.size() - due},
                               {"wrong", found_.total()},
                               {"lost", seen.lost}};
    if (const auto finding = found_.finding(metrics)) return *finding;
    if (due == 0) return undecided("no record was due", "ask for some with 'attr'", metrics);
    return holds(
        fmt::format(
            "the {} records that are due say what happened, and {} that are not due are absent",
            due, awaited_.size() - due),
        metrics);
  }

 private:
  struct Awaited {
    const Step* step;
    Notice notice;
    bool is_due;
    uint64_t matches = 0;
    Strings nearest{};  // how the most alike of the other records differs
  };

  void await(const Step& step, Notice notice) {
    const Attr& attr = model_.attr();
    if (notice.type == abi::record::kMmap2 && !attr.has(abi::flag::kMmap2))
      notice.type = abi::record::kMmap;
    const SideBandLayout* layout = side_band_layout(notice.type);
    if (layout == nullptr) return;
    notice.values.resize(layout->fields.size(), Notice::kAny);
    if (notice.type != abi::record::kMmap2 || !attr.has(abi::flag::kBuildId))
      notice.build_id.clear();
    if (!notice.build_id.empty()) notice.misc |= abi::misc::kBuildId;
    const bool reached =
        notice.tid == model_.run().pid || model_.follows(notice.pid == model_.run().pid);
    awaited_.push_back(
        {&step, notice, step.in_force.enabled && reached && attr.has(notice.asked_by)});
  }

  [[nodiscard]] bool is_during(const Step& step, uint64_t time) const {
    return time + slack_ >= step.begin && time <= step.end + slack_;
  }

  [[nodiscard]] Strings differences(const Awaited& awaited, const RawRecord& record,
                                    const SideBandFields& fields) const {
    const Notice& notice = awaited.notice;
    const SideBandLayout& layout = *side_band_layout(record.type);
    Strings wrong;
    for (size_t i = 0; i < notice.values.size(); ++i) {
      const std::string_view name = layout.fields[i].name;
      if (name == "time" && !is_during(*awaited.step, fields.values[i]))
        wrong.push_back(fmt::format("the time {}, outside the step", fields.values[i]));
      // Older kernels add MAP_DENYWRITE and MAP_EXECUTABLE, which never had a meaning there.
      const uint64_t ignored = name == "flags" ? 0x1800 : 0;
      if (notice.values[i] != Notice::kAny && notice.values[i] != (fields.values[i] & ~ignored))
        wrong.push_back(
            fmt::format("{} {:#x} for {:#x}", name, fields.values[i], notice.values[i]));
    }
    if (!fields.text.ends_with(notice.name))
      wrong.push_back(fmt::format("the name '{}'", printable(fields.text)));
    const bool maps = record.type == abi::record::kMmap || record.type == abi::record::kMmap2;
    if ((maps ? record.misc : record.misc & ~abi::misc::kModeMask) !=
        (notice.misc | (maps ? abi::misc::kUser : 0)))
      wrong.push_back(fmt::format("misc {:#x}", record.misc));
    if (fields.build_id != std::string(notice.build_id.begin(), notice.build_id.end()))
      wrong.emplace_back("another build id");
    return wrong;
  }

  void judge_sample_id(const Awaited& awaited, const RawRecord& record) {
    const Run& run = model_.run();
    const bool has_own_stream =
        model_.attr().samples(abi::sample::kStreamId) && !model_.attr().has(abi::flag::kInherit);
    found_.unless(record.pid == awaited.notice.pid && record.tid == awaited.notice.tid &&
                      is_during(*awaited.step, record.time) &&
                      std::ranges::count(run.events[model_.event()].ids, record.id) > 0 &&
                      (!has_own_stream || record.stream_id == record.id) &&
                      std::ranges::count(*model_.cpus_of(run.pid, record.time), record.cpu) > 0,
                  "wrong-sample-id",
                  "{} ends with pid {}, tid {}, time {}, id {}, stream_id {} and cpu {}; task {} "
                  "wrote it, from {} to {}",
                  describe(awaited), record.pid, record.tid, record.time, record.id,
                  record.stream_id, record.cpu, awaited.notice.tid, awaited.step->begin,
                  awaited.step->end);
  }

  static std::string describe(const Awaited& awaited) {
    const Notice& notice = awaited.notice;
    return fmt::format("in {}, the {} record of {}", awaited.step->description,
                       side_band_layout(notice.type)->name,
                       notice.name.empty() ? fmt::format("process {}", notice.values[0])
                                           : "'" + printable(notice.name) + "'");
  }

  const Model& model_;
  uint64_t slack_;
  std::vector<Awaited> awaited_;
  Mismatches found_;
};

std::vector<Capture> plant_wrong_offset(const Planting& in) {
  constexpr uint32_t kPid = Synthetic::kPid;
  Synthetic made(in.event, 1, abi::flag::kMmap);
  made.work(0, 1000, 0).work->notices = {{abi::record::kMmap2,
                                          abi::flag::kMmap,
                                          0,
                                          kPid,
                                          kPid,
                                          {kPid, kPid, 0x10000, 0x1000, 0x2000},
                                          "/file"}};
  made.add(Synthetic::Raw{{Synthetic::at(500), abi::record::kMmap, abi::misc::kUser},
                          Packer(std::endian::native)
                              .u32(kPid)
                              .u32(kPid)
                              .u64(0x10000)
                              .u64(0x1000)
                              .u64(0x2000 + whole(in.size))
                              .text("/file")
                              .bytes()});
  return {made.capture()};
}

}  // namespace

CheckType side_band_check() {
  return {
      .name = "side-band",
      .hurts = "tools that resolve symbols and task names",
      .invariant =
          "Each mapping, name, fork, exit, namespace and cgroup of a task has one record with the "
          "right fields, if the event asks for it, and else none.",
      .source = "perf_event_open(2), \"MMAP layout\" and sample_id_all.",
      .shapes = {"record-missing", "record-repeated", "record-unasked", "wrong-sample-id"},
      .limits = {{"time_slack", kNanoseconds, "how far a record's time may lie outside its step"}},
      .understands = {passive_operations() | operations<op::Exec, op::Disable, op::Exit>()},
      .lacks = [](const Model& model) -> std::string {
        const Attr& attr = model.attr();
        if (attr.has(abi::flag::kMmap2) && !attr.has(abi::flag::kMmap | abi::flag::kMmapData))
          return "'mmap' beside 'mmap2', which alone asks for nothing";
        const bool ends = std::ranges::any_of(
            model.steps(), [](const Step& step) { return step.execs || step.exit; });
        return unless(attr.sample_period > 0 && attr.has(abi::flag::kSampleIdAll) &&
                          (ends || model.runs(&WorkloadType::announces)),
                      "a 'period', and the workload announce, a command or the step exit");
      },
      .make = make_check<SideBand>,
      .needs_samples = false,
      .faults = {{"move a mapping's offset", "bytes", 1, 1, kOnSoftware, plant_wrong_offset}}};
}

}  // namespace pmucheck
