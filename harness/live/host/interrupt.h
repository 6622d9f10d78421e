#pragma once

#include <exception>

namespace pmucheck {

/// Unwinds a run that was told to stop, so that all it holds is given back.
class Interrupted : public std::exception {};

/// From now on SIGINT, SIGTERM and SIGHUP are only noted.
void catch_interrupts();
/// Gives those three signals their usual effect again.
void release_interrupts();
/// The signal that was noted, or 0.
int pending_interrupt();
void throw_if_interrupted();

}  // namespace pmucheck
