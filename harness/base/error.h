#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace pmucheck {

/// The user gave something wrong. The message holds the place, the cause and the remedy.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The harness could not do its job.
class HarnessError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A case cannot be judged on this machine. It becomes a skip.
class Unavailable : public std::runtime_error {
 public:
  Unavailable(const std::string& reason, std::string remedy)
      : std::runtime_error(reason), remedy_(std::move(remedy)) {}
  [[nodiscard]] const std::string& remedy() const { return remedy_; }

 private:
  std::string remedy_;
};

/// A skip that is no gap in coverage, as when the PMU lacks the feature that the case tests.
class Unsupported : public Unavailable {
 public:
  using Unavailable::Unavailable;
};

/// Throws a HarnessError that says "cannot `action`" and what errno holds.
[[noreturn]] void throw_errno(const std::string& action);

std::string errno_text(int error);

}  // namespace pmucheck
