#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>

#include <cstring>

#include "live/executor/counters.h"
#include "scenario/workloads/children.h"

namespace pmucheck {
namespace {

class Attempt {
 public:
  Attempt(const op::Try& call, Attr first, int first_fd)
      : call_(call), attr_(std::move(first)), first_fd_(first_fd) {
    attr_.flags |= abi::flag::kDisabled;
    apply_settings(attr_, call.with);
  }

  [[nodiscard]] Fd open(Target target) const {
    target.pid = static_cast<int>(setting("pid", static_cast<uint64_t>(target.pid)));
    target.cpu = static_cast<int>(setting("cpu", static_cast<uint64_t>(target.cpu)));
    const int leader = setting("in_group") != 0 ? first_fd_ : -1;
    return try_open(
        attr_, target, static_cast<int>(setting("group_fd", static_cast<uint64_t>(leader))),
        setting("open_flags"), [&](std::string& bytes) {
          constexpr size_t kLongest = 1 << 17;
          const auto size = static_cast<uint32_t>(setting("size", bytes.size()));
          bytes.resize(std::clamp<size_t>(size, bytes.size(), kLongest));
          std::memcpy(bytes.data() + offsetof(perf_event_attr, size), &size, sizeof size);
          bytes.back() =
              static_cast<char>(setting("last_byte", static_cast<uint8_t>(bytes.back())));
        });
  }

  [[nodiscard]] uint64_t setting(const char* name, uint64_t usual = 0) const {
    const auto found = call_.with.find(name);
    return found == call_.with.end() ? usual : found->second;
  }

  /// The errno, or 0.
  [[nodiscard]] int call_on(int fd, Target target) const {
    const std::string& name = call_.call;
    const uint64_t value = setting("value");
    if (name == "open") return 0;
    if (name == "closes-on-exec") return (fcntl(fd, F_GETFD) & FD_CLOEXEC) != 0 ? 0 : EINVAL;
    if (name == "fdinfo") return fdinfo_agrees(fd) ? 0 : EINVAL;
    const Attr member = {.type = attr_.type,
                         .config = attr_.config,
                         .flags = attr_.flags & ~abi::flag::kDisabled,
                         .clockid = attr_.clockid};
    if (name == "join-member") {
      const Fd first = try_open(member, target, fd);
      return first && try_open(member, target, first.get()) ? 0 : errno;
    }
    if (name == "add-members") {
      std::vector<Fd> members;
      while (members.size() < value) {
        if (!members.emplace_back(try_open(member, target, fd))) return errno;
      }
      return 0;
    }
    if (name == "map") {
      const Mapping ring(
          setting("pages") * page_size(), setting("private") != 0 ? MAP_PRIVATE : MAP_SHARED, fd,
          nullptr, PROT_READ | PROT_WRITE, static_cast<off_t>(setting("offset") * page_size()));
      return ring ? 0 : errno;
    }
    if (name == "read") {
      std::string room(std::min<uint64_t>(value, page_size()), '\0');
      return read(fd, room.data(), room.size()) < 0 ? errno : 0;
    }
    std::string attr = encode_attr(attr_);
    const auto address = [](const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); };
    const std::map<std::string, std::pair<unsigned long, uintptr_t>> ioctls = {
        {"refresh", {PERF_EVENT_IOC_REFRESH, value}},
        {"period", {PERF_EVENT_IOC_PERIOD, address(&value)}},
        {"set-output",
         {PERF_EVENT_IOC_SET_OUTPUT, setting("value", static_cast<uint64_t>(first_fd_))}},
        {"own-output", {PERF_EVENT_IOC_SET_OUTPUT, static_cast<uintptr_t>(fd)}},
        {"set-filter", {PERF_EVENT_IOC_SET_FILTER, address("no_such_field == 1")}},
        {"set-bpf", {PERF_EVENT_IOC_SET_BPF, static_cast<uintptr_t>(fd)}},
        {"pause-output", {PERF_EVENT_IOC_PAUSE_OUTPUT, value}},
        {"modify-attributes", {PERF_EVENT_IOC_MODIFY_ATTRIBUTES, address(attr.data())}},
        {"unknown-ioctl", {_IO('$', 0xff), 0}}};
    return ioctl(fd, ioctls.at(name).first, ioctls.at(name).second) < 0 ? errno : 0;
  }

 private:
  /// The fdinfo of older kernels has no perf_event_attr lines, and so agrees.
  [[nodiscard]] bool fdinfo_agrees(int fd) const {
    const Settings due = {{"perf_event_attr.type:", attr_.type},
                          {"perf_event_attr.config:", attr_.config},
                          {"perf_event_attr.config1:", attr_.config1},
                          {"perf_event_attr.config2:", attr_.config2}};
    for (const std::string& line : kernel_lines(fmt::format("/proc/self/fdinfo/{}", fd))) {
      const Strings words = split(line, '\t');
      if (due.contains(words[0]) && parse_integer(words.back()) != due.at(words[0])) return false;
    }
    return true;
  }

  const op::Try& call_;
  Attr attr_;
  int first_fd_;
};

struct Ending {
  int error;
  uint64_t result;
};

/// Moves a mapping away and back, so that its VMA is opened and closed twice.
bool move_about(const Mapping& ring) {
  const Mapping elsewhere(ring.size(), MAP_PRIVATE | MAP_ANONYMOUS);
  if (!elsewhere) throw_errno("map memory to move a ring to");
  const auto move = [&](void* from, void* to) {
    return mremap(from, ring.size(), ring.size(), MREMAP_MAYMOVE | MREMAP_FIXED, to) == to;
  };
  return move(ring.data(), elsewhere.data()) && move(elsewhere.data(), ring.data());
}

Ending attempt_here(const Attempt& prepared, Target target, bool only_opens) {
  const Fd copy = prepared.open(target);
  if (!copy) return {errno, only_opens ? op::Try::kMade : op::Try::kNotPrepared};
  const uint64_t pages = prepared.setting("mapped_pages");
  std::optional<Mapping> ring;
  if (pages > 0 && !ring.emplace(pages * page_size(), MAP_SHARED, copy.get()))
    return {errno, op::Try::kNotPrepared};
  if (ring && prepared.setting("moved") != 0 && !move_about(*ring))
    return {errno, op::Try::kNotPrepared};
  if (prepared.setting("unmapped") != 0) ring.reset();
  return {prepared.call_on(copy.get(), target), op::Try::kMade};
}

/// In a child that has given up root.
Ending attempt_as_nobody(const Attempt& prepared, Target target, bool only_opens) {
  constexpr uid_t kNobody = 65534;
  const Mapping shared(sizeof(Ending), MAP_SHARED | MAP_ANONYMOUS);
  if (!shared) throw_errno("share memory with a child");
  Ending& ending = *shared.data<Ending>() = {0, op::Try::kNotTried};
  Children children;
  children.start([&] {
    if (geteuid() == 0 && setuid(kNobody) == 0) ending = attempt_here(prepared, target, only_opens);
  });
  children.wait();
  return ending;
}

}  // namespace

void attempt(const op::Try& call, const Attr& first, Target target, int first_fd, const Host& host,
             Mark& mark) {
  const Attempt prepared(call, first, first_fd);
  const auto level = kernel_number(host.sysctl_file("perf_event_paranoid"));
  Ending ending{0, op::Try::kNotTried};
  if (level.value_or(0) >= prepared.setting("paranoid"))
    ending = (prepared.setting("as_nobody") != 0 ? attempt_as_nobody : attempt_here)(
        prepared, target, call.call == "open");
  mark.error = ending.error;
  mark.result = ending.result;
}

}  // namespace pmucheck
