#include "oracle/checks/registry.h"

namespace pmucheck {

// One line a check: the function, in the check's own file, that describes it.
#define PMUCHECK_CHECKS(X)  \
  X(group_agreement_check)  \
  X(sample_count_check)     \
  X(branch_empty_check)     \
  X(offcpu_minimum_check)   \
  X(period_outlier_check)   \
  X(period_weight_check)    \
  X(clock_time_check)       \
  X(signal_count_check)     \
  X(wakeup_check)           \
  X(watermark_signal_check) \
  X(loss_accounting_check)  \
  X(loss_monotonic_check)   \
  X(throttling_check)       \
  X(rate_limit_check)       \
  X(frequency_rate_check)   \
  X(continuity_check)       \
  X(sample_origin_check)    \
  X(sample_address_check)   \
  X(data_address_check)     \
  X(call_chain_check)       \
  X(branch_edges_check)     \
  X(branch_order_check)     \
  X(kernel_address_check)   \
  X(precision_check)        \
  X(precise_content_check)  \
  X(precise_data_check)     \
  X(branch_entries_check)   \
  X(branch_calls_check)     \
  X(same_count_check)       \
  X(sample_spacing_check)   \
  X(whole_blocks_check)     \
  X(switch_count_check)     \
  X(offcpu_time_check)      \
  X(known_work_check)       \
  X(sample_content_check)   \
  X(side_band_check)        \
  X(switch_pairs_check)     \
  X(errno_check)            \
  X(multiplexing_check)     \
  X(overwrite_check)        \
  X(mapped_page_check)      \
  X(bpf_program_check)      \
  X(perf_events_check)      \
  X(perf_readback_check)    \
  X(readings_check)         \
  X(file_stream_check)      \
  X(file_mode_check)        \
  X(file_origin_check)      \
  X(file_rate_check)

#define PMUCHECK_DECLARE(name) CheckType name();
#define PMUCHECK_CALL(name) name(),

PMUCHECK_CHECKS(PMUCHECK_DECLARE)

const std::vector<CheckType>& all_checks() {
  static const std::vector<CheckType> checks = [] {
    std::vector<CheckType> all = {PMUCHECK_CHECKS(PMUCHECK_CALL)};
    for (CheckType& check : all)
      std::ranges::copy(common_limits(), std::back_inserter(check.limits));
    return all;
  }();
  return checks;
}

Strings check_names() {
  Strings names;
  for (const CheckType& check : all_checks()) names.push_back(check.name);
  return names;
}

Gauges all_gauges() {
  Gauges gauges;
  for (const CheckType& check : all_checks()) {
    if (check.gauge) gauges.emplace(check.name, *check.gauge);
  }
  return gauges;
}

const CheckType* find_check(const std::string& name) {
  const auto found = std::ranges::find(all_checks(), name, &CheckType::name);
  return found == all_checks().end() ? nullptr : &*found;
}

namespace {

bool drops_samples(const Mark& mark) {
  const auto* attach = std::get_if<op::AttachBpf>(&mark.operation);
  return attach != nullptr && attach->keeps != "all";
}

/// The first that understands every step.
std::string best_check_for(const Model& model) {
  for (const char* name : {"continuity", "known-work", "mapped-page", "errno"}) {
    if (model.first_step_outside(find_check(name)->understands.on(model.attr())) == nullptr)
      return name;
  }
  return "two cases";
}

}  // namespace

void require_fit(const CheckType& check, const Run& run) {
  const Model model(run, 0);
  if (const Step* step = model.first_step_outside(check.understands.on(model.attr()))) {
    throw InputError(fmt::format(
        "the check {} cannot judge a run with the step '{}', since {}; remove it, or use {}",
        check.name, step->name, check.understands.why_no_others, best_check_for(model)));
  }
  const auto refuse_if = [&](bool unusual, const char* what, const char* instead) {
    if (unusual)
      throw InputError(fmt::format("the check {} does not go with {}; remove that, or use {}",
                                   check.name, what, instead));
  };
  refuse_if(run.overwrites && !check.understands.overwritten_ring, "'overwrite'",
            "the check overwrite");
  refuse_if(!check.allows_drops && std::ranges::any_of(run.marks, drops_samples),
            "a BPF program that drops samples", "known-work or sample-count");
  if (!check.understands.any_setup) {
    const bool signals = run.signal != Signal::kNone;
    refuse_if(run.has_own_read_format, "'read_format'", "known-work");
    refuse_if(signals && model.follows_children(), "a 'signal' from children", "known-work");
    refuse_if(signals && std::ranges::any_of(model.steps(), &Step::execs),
              "a command and a 'signal'", "known-work");
  }
  std::string lacking = check.lacks(model);
  if (lacking.empty() && check.needs_samples && model.attr().sample_period == 0)
    lacking = "a 'period' or a 'frequency'";
  if (!lacking.empty()) throw InputError(fmt::format("the check {} needs {}", check.name, lacking));
}

}  // namespace pmucheck
