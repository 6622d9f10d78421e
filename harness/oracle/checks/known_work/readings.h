#pragma once

#include "oracle/examine/mismatches.h"

namespace pmucheck {

/// Holds the count and the times that were read after each step against the known work. Gives the
/// number of events that were due.
uint64_t judge_readings(const Subject& subject, const std::string& event, Mismatches& found);

/// A shape, with the signs that the count of its step gives.
Mismatches::Symptom symptom_in(const char* shape, const Model& model, const Step& step);

}  // namespace pmucheck
