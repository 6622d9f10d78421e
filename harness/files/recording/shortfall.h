#pragma once

#include "base/text.h"

namespace pmucheck {

/// What a recording shows of one cause, on one event.
struct Shortfall {
  enum class State : uint8_t {
    kNamed,         // The account tells of it.
    kSlight,        // It is absent, or too small to tell of.
    kUnknown,       // `text` says why the file cannot show it, and `remedy` what to record.
    kInapplicable,  // The same, but another event of the file can answer for the whole profile.
  };
  const char* cause;
  State state = State::kSlight;
  double share = 0;
  std::string text{};
  std::string remedy{};
  Strings objects{};  // the files of code that are to blame, the worst first
};

inline Shortfall::State named_if(bool matters) {
  return matters ? Shortfall::State::kNamed : Shortfall::State::kSlight;
}

inline Shortfall cannot_show(const char* cause, std::string why, std::string what_to_record) {
  return {cause, Shortfall::State::kUnknown, 0, std::move(why), std::move(what_to_record)};
}

inline Shortfall inapplicable(const char* cause, const char* why, const char* what_to_record) {
  return {cause, Shortfall::State::kInapplicable, 0, why, what_to_record};
}

/// Every cause of an account, on one event.
struct EventShortfalls {
  std::string event;
  std::vector<Shortfall> causes;
};

}  // namespace pmucheck
