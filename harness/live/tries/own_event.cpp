#include "live/tries/own_event.h"

#include <linux/perf_event.h>
#include <sys/ioctl.h>

#include "abi/records/decoder.h"
#include "oracle/checks/ibs_data.h"

namespace pmucheck {
namespace {

struct RecordList final : Sink {
  void on_sample(const Sample& sample) override {
    records.push_back({abi::record::kSample, sample.misc, sample.pid, sample.tid, sample.period,
                       sample.user_registers.abi != 0,
                       std::ranges::count(sample.callchain, abi::kContextUserDeferred) > 0,
                       IbsOpData(sample).physical_address(), sample.ip});
    records.back().time = sample.time;
    records.back().addr = sample.addr;
    records.back().all_branches = {sample.branches.begin(), sample.branches.end()};
    records.back().chain = {sample.callchain.begin(), sample.callchain.end()};
    for (const uint64_t frame : sample.callchain)
      records.back().frames += frame < abi::kContextMax ? 1 : 0;
    std::ranges::remove_copy_if(sample.branches, std::back_inserter(records.back().branches),
                                &Branch::wrong_path);
  }
  void on_raw(const RawRecord& record) override {
    records.push_back({record.type, record.misc, record.pid, record.tid});
  }

  OwnEvent::Records records;
};

}  // namespace

OwnEvent::OwnEvent(Attr attr, Target target, int leader) : event_{.attr = std::move(attr)} {
  constexpr size_t kRingBytes = 128 << 10;
  event_.attr.read_format = kCountAndTimes;
  event_.attr.sample_type &= ~abi::sample::kRead;
  fd_ = try_open(event_.attr, target, leader);
  if (!fd_ || event_.attr.sample_type == 0) return;
  ioctl(fd(), PERF_EVENT_IOC_ID, &event_.ids.emplace_back());
  if (auto ring = Ring::map(fd(), kRingBytes, false)) {
    ring_.emplace(std::move(*ring));
  } else {
    fd_.close();
  }
}

void OwnEvent::enable() const { ioctl(fd(), PERF_EVENT_IOC_ENABLE, 0); }

void OwnEvent::disable() const { ioctl(fd(), PERF_EVENT_IOC_DISABLE, 0); }

std::string OwnEvent::take_bytes() {
  std::string bytes;
  if (ring_) ring_->drain(bytes);
  return bytes;
}

OwnEvent::Records OwnEvent::take_records() {
  const std::string bytes = take_bytes();
  RecordList list;
  Decoder({event_}, std::endian::native, Writer::kKernel).decode_all(bytes, list);
  return std::move(list.records);
}

OwnEvent::Records OwnEvent::take_samples() {
  Records records = take_records();
  std::erase_if(records, [](const Record& each) { return each.type != abi::record::kSample; });
  return records;
}

OwnEvent::Records OwnEvent::samples_over(const std::function<void()>& work) {
  enable();
  work();
  disable();
  return take_samples();
}

OwnEvent::Records OwnEvent::samples_over(const Workload& workload) {
  return samples_over([&] { work_here(workload); });
}

Workload work_for(const Attr& attr, uint64_t overflows) {
  const uint64_t period = std::max<uint64_t>(attr.sample_period, 1);
  if (attr.has(abi::flag::kFreq) && kind_of(attr) != Kind::kSoftware)
    return {"brstack", {{"ms", 1 + (1000 * overflows / period)}}};
  const uint64_t events = overflows * period;
  if (kind_of(attr) == Kind::kClock) return {"brstack", {{"ms", 1 + (events / 1'000'000)}}};
  // An iteration takes about twenty instructions, which no core retires in under four cycles.
  if (kind_of(attr) == Kind::kHardware) return {"brstack", {{"count", events / 4}}};
  if (attr.type == abi::type::kBreakpoint) return {"writes", {{"count", events}}};
  if (attr.probe.starts_with('/')) return {"calls", {{"count", events}}};
  return {is_traced(attr) ? "syscalls" : "stacks", {{"count", events}}};
}

const WorkLog& work_here(const Workload& workload) {
  static WorkLog work_log;
  work_log.range_count = 0;
  find_workload(workload.name)->run(workload, work_log);
  return work_log;
}

bool pmu_is_free(const Attempt& attempt, int cpu) {
  Attr alone = attempt.member();
  alone.config1 = 0;  // Arm lets no task read a CPU's event.
  alone.flags &= ~abi::flag::kPreciseMask;
  alone.flags |= abi::flag::kPinned | abi::flag::kExclusive;
  const OwnEvent event(alone, {-1, cpu});
  return event && event.reading().running > 0;
}

Attr dummy_beside(const Attr& member) {
  return {.type = abi::type::kSoftware,
          .config = abi::software::kDummy,
          .flags = abi::flag::kExcludeKernel | (member.flags & abi::flag::kUseClockid),
          .clockid = member.clockid};
}

}  // namespace pmucheck
