#pragma once

#include "abi/perfdata/description.h"
#include "files/recording/shortfall.h"

namespace pmucheck {

/// What the command line of `perf record` asked for, which is not always what perf opened.
class Request {
 public:
  /// `events` are those of the recording, and must outlive it.
  Request(const Strings& command, const std::vector<Event>& events);

  [[nodiscard]] bool is_known() const { return options_.has_value(); }
  [[nodiscard]] bool has(const char* option) const {
    return options_ && options_->contains(option);
  }
  /// What -m asks for, in pages of the smallest size; 0 if the command line does not say.
  [[nodiscard]] uint64_t least_ring_bytes() const;
  /// Whether perf left out the kernel though it was not told to.
  [[nodiscard]] bool lost_the_kernel(size_t event) const;
  /// The cause `substituted`.
  [[nodiscard]] Shortfall substitution(size_t event) const;

 private:
  /// One event of -e.
  struct Wish {
    perfdata::EventName name;
    bool sets_its_rate = false;  // by a term, which overrides -F
  };
  static std::vector<Wish> wishes_in(const std::string& list);
  void match_wishes(const std::vector<Wish>& wishes);
  [[nodiscard]] uint64_t frequency_asked(const Wish& wish) const;

  const std::vector<Event>& events_;
  std::optional<perfdata::RecordOptions> options_;
  std::map<size_t, Wish> wishes_;  // by event, where the two can be paired
  bool is_of_old_perf_;
};

}  // namespace pmucheck
