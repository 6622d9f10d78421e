#pragma once

#include "tools/reproduce/c_text.h"
#include "tools/reproduce/prediction.h"

namespace pmucheck {

/// A main() that is being written.
struct Printing {
  const Original& original;
  const Prediction& prediction;
  Strings statements{};
  std::set<std::string> traits{};  // as in ProgramParts
  std::map<std::string, std::string> macros{};

  template <typename... Values>
  void add(fmt::format_string<Values...> form, Values&&... values) {
    statements.push_back(fmt::format(form, std::forward<Values>(values)...));
  }
  void add_all(const Strings& more) { statements = concatenated(statements, more); }

  [[nodiscard]] const Run& run() const { return prediction.run(); }
  [[nodiscard]] Subject first() const { return prediction.subject(); }
  [[nodiscard]] const Step& step(size_t index, size_t event = 0) const {
    return prediction.subject(event).model.steps()[index];
  }
  /// Whether the program is to show any of these shapes, which spaces part.
  [[nodiscard]] bool wants(const char* shapes) const {
    return original.shape.empty() || contains(words_of(shapes), original.shape);
  }
};

/// What the program of one check holds the kernel to. Its functions can throw NotReproducible.
struct Expectations {
  const char* check;
  const char* shapes;  // that it shows
  void (*prepare)(Printing& out) = nullptr;
  /// Without it, the whole run is one step.
  void (*after_step)(Printing& out, size_t step) = nullptr;
  void (*at_end)(Printing& out) = nullptr;
  void (*before_step)(Printing& out, size_t step) = nullptr;
};

/// Those whose bounds are the ledger's.
std::vector<Expectations> ledger_expectations();
/// Those on what single samples, reads and calls give.
std::vector<Expectations> invariant_expectations();
/// Those on all that a sample, or a ring, has to hold.
std::vector<Expectations> content_expectations();
/// An event's times, for the shape wrong-time.
void expect_times(Printing& out, size_t step);

/// Starts the child, and opens, maps and enables the events.
void print_setup(Printing& out);
/// Does an operation. Throws NotReproducible.
void print_operation(Printing& out, const Operation& operation);
/// Does an op::Try, and with `judged` holds it to what the case says.
void print_try(Printing& out, const op::Try& call, bool judged);
/// The arguments of run_job() for a workload. Throws NotReproducible.
std::string job_arguments(const Workload& workload);
/// The call that does a workload in this task.
std::string workload_call(const Workload& workload);

}  // namespace pmucheck
