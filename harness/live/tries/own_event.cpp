#include "live/tries/own_event.h"

#include <linux/perf_event.h>
#include <sys/ioctl.h>

#include "abi/records/decoder.h"

namespace pmucheck {
namespace {

struct RecordList final : Sink {
  void on_sample(const Sample& sample) override {
    records.push_back({sample.period,
                       sample.ip,
                       sample.addr,
                       {sample.callchain.begin(), sample.callchain.end()},
                       {sample.branches.begin(), sample.branches.end()}});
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

OwnEvent::Records OwnEvent::take_samples() {
  const std::string bytes = take_bytes();
  RecordList list;
  Decoder({event_}, std::endian::native, Writer::kKernel).decode_all(bytes, list);
  return std::move(list.records);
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
  const perf_event_attr native = native_attr(attr);
  const char* probes = attr.probe.starts_with('/') ? "uprobe" : "kprobe";
  const chosen_work chosen =
      choose_work(&native, attr.probe.empty() ? "" : probes, static_cast<long>(overflows));
  if (chosen.work.ms > 0) return {chosen.name, {{"ms", static_cast<uint64_t>(chosen.work.ms)}}};
  return {chosen.name, {{"count", static_cast<uint64_t>(chosen.work.count)}}};
}

const WorkLog& work_here(const Workload& workload) {
  static WorkLog work_log;
  work_log.range_count = 0;
  find_workload(workload.name)->run(workload, work_log);
  return work_log;
}

}  // namespace pmucheck
