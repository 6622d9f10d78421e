#pragma once

#include <functional>

#include "abi/perfdata/record_stream.h"

namespace pmucheck::perfdata {

/// Reads a recording of perf or simpleperf in one pass. What is malformed throws an InputError
/// with the offset and the cause.
class Reader {
 public:
  /// Takes a file, a pipe, "-" or a folder of `perf record --threads`, and reads its description.
  explicit Reader(const Path& path);

  /// A pipe can describe more events while it is replayed.
  [[nodiscard]] const Description& description() const { return description_; }
  [[nodiscard]] const Layout& layout() const { return layout_; }

  /// Gives the records to `sink` in the order of the file. A reader can replay only once.
  Ending replay(Sink& sink);
  /// In place of that, appends each record of a kernel's type, and each FINISHED_ROUND, unpacked.
  Ending copy_records(std::vector<std::string>& records);

 private:
  void find_thread_files(const Path& main_file);
  void read_preamble();
  void describe(uint32_t type, Cursor in);
  void learn_events(uint32_t type, Cursor in, Decoder& decoder);
  [[nodiscard]] bool has_wrapped_size(std::string_view record) const;
  void replay_stream(std::string_view first, Decoder& decoder, Sink& sink, Ending& ending);
  using TakeStream = std::function<void(std::string_view first, bool is_main, Ending& ending)>;
  /// Calls `take` for the main file and each of a thread, with the record that was read ahead.
  Ending for_each_stream(const TakeStream& take);

  Description description_;
  Layout layout_;
  std::vector<Path> thread_files_;
  std::unique_ptr<RecordStream> stream_;
  std::string held_back_;     // records that came among the description
  std::string_view pending_;  // the first record after it
};

/// Replays what Reader::copy_records() gave, end to end. Throws Malformed.
void replay_records(std::string_view records, const std::vector<Event>& events, std::endian order,
                    Sink& sink);

}  // namespace pmucheck::perfdata
