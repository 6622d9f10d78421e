#include "scenario/trace.h"

#include "abi/perfdata/reader.h"

namespace pmucheck {

void Trace::replay(Sink& sink) const {
  if (run.perf) {
    for (const std::string& records : rings)
      perfdata::replay_records(records, run.events, order, sink);
    return;
  }
  Decoder decoder(run.events, order, Writer::kKernel);
  for (const std::string& ring : rings) decoder.decode_all(ring, sink);
}

std::vector<Capture> captures_of(const std::vector<Trace>& traces) {
  std::vector<Capture> captures;
  captures.reserve(traces.size());
  for (const Trace& trace : traces) {
    captures.push_back({trace.run, [&trace](Sink& sink) { trace.replay(sink); }});
  }
  return captures;
}

}  // namespace pmucheck
