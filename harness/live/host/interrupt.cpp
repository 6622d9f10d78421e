#include <csignal>
#include <initializer_list>

#include "live/host/host.h"

namespace pmucheck {
namespace {

volatile std::sig_atomic_t noted_signal = 0;

void handle_interrupts_with(void (*handler)(int)) {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (number == SIGHUP && action.sa_handler == SIG_IGN) continue;  // under nohup
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    sigaction(number, &action, nullptr);
  }
}

}  // namespace

void catch_interrupts() {
  handle_interrupts_with([](int number) { noted_signal = number; });
}

void release_interrupts() { handle_interrupts_with(SIG_DFL); }

int pending_interrupt() { return noted_signal; }

void throw_if_interrupted() {
  if (noted_signal != 0) throw Interrupted();
}

}  // namespace pmucheck
