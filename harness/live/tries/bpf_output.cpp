// bpf_perf_event_output(), read through libbpf's perf buffer.

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "live/tries/bpf_log.h"

namespace pmucheck {
namespace {

/// What the reader of a perf buffer has been given. A record begins with the number of its run.
struct Delivered {
  uint32_t bytes = 0;  // that the program sends
  int cpu = 0;         // that it runs on
  std::vector<uint64_t> numbers{};
  uint64_t lost = 0;
  std::string wrong{};

  static uint8_t byte_at(size_t offset) { return static_cast<uint8_t>((7 * offset) + 1); }

  void add(int its_cpu, const uint8_t* data, uint32_t size) {
    // The kernel pads the data and its size field to a multiple of 8.
    const uint32_t padded = ((bytes + 4 + 7) & ~7U) - 4;
    bool is_intact = size == padded && its_cpu == cpu;
    for (size_t i = sizeof(uint64_t); is_intact && i < bytes; ++i)
      is_intact = data[i] == byte_at(i);
    if (is_intact) {
      std::memcpy(&numbers.emplace_back(), data, sizeof(uint64_t));
    } else if (wrong.empty()) {
      wrong = fmt::format("of {} bytes sent on CPU {}, {} came on CPU {}, or other ones", bytes,
                          cpu, size, its_cpu);
    }
  }
};

/// The program's one element: its runs, those that the helper refused, and the record to send.
enum OutputWord : uint8_t { kOutputRuns, kOutputRefused, kOutputRecord };

Fd output_program(const Attr& attr, const Fd& state, const Fd& rings, uint32_t bytes) {
  BpfCode code;
  code.copy(kR6, kR1).only_in(is_traced(attr) ? static_cast<uint32_t>(getpid()) : 0);
  code.set(kR0, 0).element(kR7, state).count(kR7, 8 * kOutputRuns);
  code.load(kR0, kR7, 8 * kOutputRuns).store(kR7, 8 * kOutputRecord, kR0);
  code.copy(kR1, kR6).map(kR2, rings).set(kR3, BPF_F_CURRENT_CPU);
  code.copy(kR4, kR7, 8 * kOutputRecord).set(kR5, bytes).call(BPF_FUNC_perf_event_output);
  code.exit_if(BPF_JNE, kR0, -ENOSPC, 0).count(kR7, 8 * kOutputRefused);
  return code.exit_with(0).load_as(program_type_for(attr));
}

/// On each CPU it overfills a ring of one page, empties it, and sends a little more, with which
/// the kernel reports the losses. Every run must then be a record or a loss.
Ending deliver_output(const Attempt& attempt) {
  const auto bytes = static_cast<uint32_t>(std::max<uint64_t>(attempt.setting("bytes"), 8));
  const size_t words = kOutputRecord + ((bytes + 7) / 8);
  const Fd state = new_bpf_map(BPF_MAP_TYPE_ARRAY, static_cast<uint32_t>(8 * words), 1);
  std::vector<uint8_t> first(8 * words);
  for (size_t i = 0; i < bytes; ++i) first[(size_t{8} * kOutputRecord) + i] = Delivered::byte_at(i);
  const uint32_t key = 0;
  const Fd rings = new_bpf_map(BPF_MAP_TYPE_PERF_EVENT_ARRAY, sizeof(int),
                               static_cast<uint32_t>(libbpf_num_possible_cpus()));
  Delivered delivered{bytes};
  const std::unique_ptr<perf_buffer, void (*)(perf_buffer*)> buffer(
      perf_buffer__new(
          rings.get(), 1,
          [](void* to, int cpu, void* data, __u32 size) {
            static_cast<Delivered*>(to)->add(cpu, static_cast<const uint8_t*>(data), size);
          },
          [](void* to, int /*cpu*/, __u64 lost) { static_cast<Delivered*>(to)->lost += lost; },
          &delivered, nullptr),
      perf_buffer__free);
  const Fd program = output_program(attempt.attr, state, rings, bytes);
  const OwnEvent event(attempt.attr);
  if (!buffer || !program || !event || !attach_by_ioctl(program, event.fd()))
    return Ending::unprepared();
  std::vector<uint32_t> cpus = allowed_cpus();
  if (kind_of(attempt.attr) == Kind::kHardware)
    cpus = {static_cast<uint32_t>(attempt.settle_on_a_cpu())};
  cpus.resize(std::min<size_t>(cpus.size(), 2));
  for (const uint32_t cpu : cpus) {
    confine_to(0, {cpu});
    delivered = {bytes, static_cast<int>(cpu)};
    bpf_map_update_elem(state.get(), &key, first.data(), BPF_ANY);
    const uint64_t fitting = page_size() / (bytes + 12);
    uint64_t announced = 0;
    for (const uint64_t overflows : {fitting + 20, uint64_t{3}}) {
      announced = bpf_element(state, 0, words).at(kOutputRefused);
      event.enable();
      work_here(work_for(attempt.attr, overflows));
      event.disable();
      // Each record is to wake the reader.
      if (perf_buffer__poll(buffer.get(), 1000) <= 0 && !has_waited(event))
        return Ending::wrong("the reader of the perf buffer was not woken");
    }
    if (has_waited(event)) return Ending::untried();
    const std::vector<uint64_t> counts = bpf_element(state, 0, words);
    const std::vector<uint64_t>& numbers = delivered.numbers;
    if (!delivered.wrong.empty()) return Ending::wrong(delivered.wrong);
    if (std::ranges::adjacent_find(numbers, std::greater_equal()) != numbers.end())
      return Ending::wrong("the records come twice, or out of their order");
    if (numbers.size() + counts[kOutputRefused] != counts[kOutputRuns] ||
        delivered.lost != announced || 2 * numbers.size() < fitting)
      return Ending::wrong(fmt::format(
          "of {} runs, {} gave a record and {} ENOSPC; {} were reported lost, where {} are due",
          counts[kOutputRuns], numbers.size(), counts[kOutputRefused], delivered.lost, announced));
  }
  return {};
}

}  // namespace

TriedPrograms programs_on_bpf_output() { return {{"bpf-output", deliver_output}}; }

}  // namespace pmucheck
