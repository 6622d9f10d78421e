// The two records of a CPU-wide switch agree.

#include "abi/records/bytes.h"
#include "oracle/examine/synthetic.h"
#include "oracle/examine/views.h"

namespace pmucheck {
namespace {

class SwitchPairs final : public Check {
 public:
  explicit SwitchPairs(const Subject& subject) : Check(subject) {}

  void on_raw(const RawRecord& record) override {
    if (record.type != abi::record::kSwitchCpuWide) return;
    const std::vector<uint64_t> other = decode_side_band_fields(record).values;
    const Half half{
        (record.misc & abi::misc::kSwitchOut) != 0, {record.pid, record.tid}, {other[0], other[1]}};
    if (half.out && record.tid == subject_.run().pid) ++own_switches_;
    if (record.tid == kReaped) ++of_reaped_;
    const auto [last, is_first] = last_.try_emplace(record.cpu, half);
    if (is_first) return;
    const Half before = std::exchange(last->second, half);
    found_.unless(before.out != half.out, "unpaired",
                  "CPU {} has two switches {} in a row, of tasks {} and {}", record.cpu,
                  half.out ? "out" : "in", before.own[1], half.own[1]);
    if (!before.out && half.out &&
        subject_.model.cpus_of(static_cast<uint32_t>(before.own[1]), record.time)) {
      found_.unless(agree(before.own, half.own), "wrong-task",
                    "on CPU {}, task {} comes, and then task {} leaves", record.cpu, before.own[1],
                    half.own[1]);
    }
    if (!before.out || half.out) return;
    // Two switches look like one if no record was written while another program's task ran.
    if (before.other != half.own && is_stranger(before.other, record.time) &&
        is_stranger(half.other, record.time) && half.other != before.own) {
      ++withheld_;
      return;
    }
    ++pairs_;
    found_.unless(agree(before.other, half.own) && agree(before.own, half.other), "wrong-task",
                  "on CPU {}, task {} leaves for {}, and then task {} comes after {}", record.cpu,
                  before.own[1], before.other[1], half.own[1], half.other[1]);
  }

  Finding finish(const Seen& seen) override {
    const JsonValue metrics = {{"pairs", pairs_},
                               {"of_reaped_tasks", of_reaped_},
                               {"stays_without_records", withheld_},
                               {"lost", seen.lost}};
    const Ledger ledger(subject_);
    Mismatches found;
    // Each record that is lost spoils the pair before it, and the one after.
    const Settlement pairing = settle(ledger.recorded((found_.total() + 1) / 2, 0));
    for (const Violation& each : found_.examples())
      found.add(pairing, each.shape == "unpaired" ? "unpaired" : "wrong-task", each.reason);
    Row joined = ledger.recorded(pairs_ + withheld_, pairs_);
    joined.allowances.push_back(
        {"withheld", Basis::kLimit,
         whole(subject_.limits["withheld_share"] * real(joined.due.least))});
    found.add(settle(joined), "wrong-task",
              fmt::format("in {} of {} switches, the task that comes is not the one that was "
                          "named, and both are another program's",
                          withheld_, pairs_ + withheld_));
    found.add(settle(ledger.recorded(subject_.model.switches(), own_switches_)), "switches-missing",
              fmt::format("getrusage(2) has {} switches of the workload, and the records {}",
                          subject_.model.switches(), own_switches_));
    if (const auto finding = found.finding(metrics)) return *finding;
    if (are_few(subject_, pairs_)) return too_few(pairs_, "switches", metrics);
    return holds(
        fmt::format(
            "both records of {} switches name the same two tasks; {} records are of a task that "
            "was already reaped, and has pid -1{}",
            grouped(pairs_), of_reaped_,
            withheld_ > 0
                ? fmt::format(
                      "; {} times, another program's task ran and no switch record was written",
                      withheld_)
                : ""),
        metrics);
  }

 private:
  using Ids = std::array<uint64_t, 2>;  // pid and tid
  struct Half {
    bool out;
    Ids own;
    Ids other;
  };
  [[nodiscard]] bool is_stranger(const Ids& task, uint64_t time) const {
    return task[1] != 0 && task[1] != kReaped &&
           !subject_.model.cpus_of(static_cast<uint32_t>(task[1]), time);
  }
  static bool agree(const Ids& one, const Ids& other) {
    return one == other ||
           std::ranges::count(one, kReaped) + std::ranges::count(other, kReaped) > 0;
  }

  std::map<uint32_t, Half> last_;  // by CPU
  Mismatches found_;
  uint64_t pairs_ = 0;
  uint64_t own_switches_ = 0;
  uint64_t of_reaped_ = 0;
  uint64_t withheld_ = 0;
};

std::vector<Capture> plant_wrong_successor(const Planting& in) {
  Synthetic made(in.event, 1, abi::flag::kContextSwitch);
  const auto add = [&](uint64_t time, uint16_t misc, uint32_t own, uint32_t other) {
    made.add(Synthetic::Raw{{Synthetic::at(time, own), abi::record::kSwitchCpuWide, misc},
                            Packer(std::endian::native).u32(other).u32(other).bytes()});
  };
  made.steady(100, 1000,
              [&](uint64_t i, uint64_t time) {
                add(time, abi::misc::kSwitchOut, Synthetic::kPid, real(i + 1) <= in.size ? 8 : 7);
                add(time, 0, 7, Synthetic::kPid);
              })
      .work->blocks = 100;
  return {made.capture()};
}

}  // namespace

CheckType switch_pairs_check() {
  return {
      .name = "switch-pairs",
      .hurts = "off-CPU and scheduling profiles",
      .invariant =
          "On a CPU, each switch out is followed by a switch in, and each names the other's task.",
      .source = "perf_event_open(2), PERF_RECORD_SWITCH_CPU_WIDE.",
      .shapes = {"unpaired", "wrong-task", "switches-missing"},
      .limits = {{"withheld_share", kShare,
                  "switches after which another program's task may run without records"},
                 least_records()},
      .understands = {passive_operations()},
      .lacks =
          [](const Model& model) {
            return unless(model.run().system_wide && !model.run().in_cgroup &&
                              model.attr().has(abi::flag::kContextSwitch) &&
                              model.attr().sample_period > 0,
                          "'scope: system', 'switches: true' and a 'period'");
          },
      .make = make_check<SwitchPairs>,
      .needs_samples = false,
      .faults = {{"name another task", "records", 1, 1, kOnSoftware, plant_wrong_successor}}};
}

}  // namespace pmucheck
