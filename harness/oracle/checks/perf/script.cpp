// Each sample of the file is one entry of perf script, with the fields that were asked for.

#include "abi/perftext/listings.h"
#include "oracle/checks/perf/readback.h"

namespace pmucheck {
namespace {

/// What one word of an entry may be, as globs.
using Word = Strings;

bool word_fits(const Word& due, const std::string& seen) {
  return std::ranges::any_of(due, [&](const std::string& each) {
    return each == seen || (each.find('*') != std::string::npos && glob_matches(each, seen));
  });
}

std::string page_size_text(uint64_t size) {
  size_t unit = 0;
  for (; size >= 1024 && unit < 4; size /= 1024) ++unit;
  return size == 0 ? "N/A" : fmt::format("{}{}", size, "BKMGT"[unit]);
}

class ScriptReadback final : public Readback {
 public:
  ScriptReadback(const Subject& subject, const PerfOutput& output, Mismatches& found)
      : subject_(subject),
        options_(output.words),
        listing_(parse_script(output.text)),
        found_(found) {
    uint64_t sum = 0;
    for (ScriptEntry& entry : listing_.entries) {
      if (options_.has("--deltatime")) entry.time = sum += entry.time;
      unmatched_.emplace(entry.time, &entry);
    }
  }

  void add(const ShownSample& shown) override {
    const ReadOptions::Passes passes = options_.filter(shown);
    if (passes == ReadOptions::Passes::kNo) return;
    const Sample& sample = shown.sample;
    // Those options count from the first sample that is printed.
    if (!origin_ && (options_.has("--reltime") || options_.has("--deltatime")))
      origin_ = sample.time;
    const uint64_t time = sample.time - origin_.value_or(0);
    const auto [first, end] = unmatched_.equal_range(time - (time % listing_.time_unit));
    std::optional<std::pair<const char*, std::string>> misfit;
    for (auto each = first; each != end; ++each) {
      auto own = misfit_of(shown, *each->second);
      if (!own) {
        judge_unwinding(shown, *each->second);
        unmatched_.erase(each);
        return;
      }
      if (!misfit) misfit = std::move(own);
    }
    if (passes == ReadOptions::Passes::kMaybe) return;
    if (!misfit) {
      found_.unless(false, "script-misses-sample", "{} lacks the sample of task {} at time {}",
                    options_.command(), sample.tid, sample.time);
      return;
    }
    found_.unless(false, misfit->first, "{} prints '{}' {}", options_.command(),
                  first->second->line, misfit->second);
    unmatched_.erase(first);
  }

  void finish(const RecordCounts& records) override {
    for (const auto& [time, entry] : unmatched_)
      found_.unless(false, "script-adds-sample", "{} prints '{}', which is no sample that is due",
                    options_.command(), entry->line);
    // Each file of --switch-output is sorted alone, and a ring can be read a round late.
    const auto late = std::ranges::is_sorted_until(listing_.entries, {}, &ScriptEntry::time);
    if (late != listing_.entries.end() && !has_several_files())
      found_.unless(false, "script-out-of-order", "{} prints '{}' after '{}'", options_.command(),
                    late->line, late[-1].line);
    const uint64_t allowed = whole(subject_.limits["unwound_wrongly"] * real(unwound_));
    for (const Violation& each : unwinding_.beyond(allowed, unwound_, "unwound stacks"))
      found_.unless(false, "script-wrong-stack", "in {}, {}", options_.command(), each.reason);
    judge_records(records);
  }

 private:
  [[nodiscard]] bool has_several_files() const {
    return std::ranges::any_of(subject_.run().perf->command, [](const std::string& word) {
      return word.starts_with("--switch-output");
    });
  }

  [[nodiscard]] bool prints(const std::string& field, const Attr& attr) const {
    const Strings given = split(options_.value_of("-F"), ',');
    if (contains(given, "-" + field)) return false;
    if (contains(given, "+" + field) || contains(given, field)) return true;
    if (!given[0].empty() && given[0][0] != '+' && given[0][0] != '-') return false;
    if (field == "cpu") return attr.samples(abi::sample::kCpu);
    if (contains({"comm", "tid", "time", "event"}, field)) return true;
    if (attr.type != abi::type::kTracepoint)
      return contains({"period", "ip", "sym", "symoff", "dso"}, field);
    return attr.samples(abi::sample::kCallchain) && contains({"ip", "sym", "symoff", "dso"}, field);
  }

  [[nodiscard]] Word symbol_of(const KnownPlace& place, const Attr& attr) const {
    Word word;
    for (const AddressRange* function : place.functions) {
      word.push_back(function->name + (prints("symoff", attr)
                                           ? fmt::format("+{:#x}", place.address - function->begin)
                                           : ""));
    }
    return word;
  }

  /// The words between the task's name and the time.
  [[nodiscard]] Strings head_of(const Sample& sample, const Attr& attr) const {
    Strings head;
    Strings task;
    if (prints("pid", attr)) task.push_back(std::to_string(static_cast<int32_t>(sample.pid)));
    if (prints("tid", attr)) task.push_back(std::to_string(static_cast<int32_t>(sample.tid)));
    if (!task.empty()) head.push_back(join(task, "/"));
    if (prints("cpu", attr)) head.push_back(fmt::format("[{:03}]", sample.cpu));
    if (prints("misc", attr))
      head.emplace_back((sample.misc & abi::misc::kModeMask) == abi::misc::kUser ? "U" : "K");
    return head;
  }

  /// The words after the time, in their order. Others can stand between them.
  [[nodiscard]] std::vector<Word> tail_of(const ShownSample& shown, bool has_graph) const {
    namespace field = abi::sample;
    const Sample& sample = shown.sample;
    const Event& event = subject_.run().events[shown.event];
    const Attr& attr = event.attr;
    std::vector<Word> words;
    const auto add = [&](const char* name, const auto& make) {
      if (Word word = prints(name, attr) ? Word{make()} : Word(); !word.empty())
        words.push_back(std::move(word));
    };
    add("period", [&] { return std::to_string(shown.period); });
    add("event", [&] { return event.name + ":"; });
    add("addr", [&] { return fmt::format("{:x}", sample.addr); });
    if (!has_graph && prints("ip", attr)) {
      add("ip", [&] { return fmt::format("{:x}", sample.ip); });
      add("sym", [&] { return symbol_of(shown.place, attr); });
      if (shown.place.object != nullptr)
        add("dso", [&] { return words_of("(" + shown.place.object->name + ")").back(); });
    }
    const auto add_registers = [&](const char* name, const Registers& registers) {
      for (Cursor in(registers.values, sample.order, "the registers"); in.left() > 0;)
        add(name, [value = in.u64()] { return fmt::format("*:{:#x}", value); });
    };
    add_registers("iregs", sample.interrupt_registers);
    add_registers("uregs", sample.user_registers);
    for (size_t i = 0; i < sample.branches.size(); ++i) {
      const Branch& branch = sample.branches[i];
      const char* prediction = !branch.tells_prediction ? "-" : branch.mispredicted ? "M" : "P";
      add("brstack", [&] {
        return fmt::format("{:#x}*/{:#x}*/{}*/*/*/{}*", branch.from, branch.to, prediction,
                           branch.cycles);
      });
      const auto& [from, to] = shown.branches[i];
      const auto named = [](const KnownPlace& place) {
        return place.functions.size() != 1 ? "*"
                                           : fmt::format("{}+{:#x}", place.functions[0]->name,
                                                         place.address - place.functions[0]->begin);
      };
      if (!prints("brstack", attr) && prints("brstacksym", attr))
        words.push_back({named(from) + "*/" + named(to) + "*/" + prediction + "*"});
    }
    add("phys_addr", [&] { return fmt::format("{:x}", sample.word(field::kPhysAddr)); });
    add("data_page_size", [&] { return page_size_text(sample.word(field::kDataPageSize)); });
    add("code_page_size", [&] { return page_size_text(sample.word(field::kCodePageSize)); });
    return words;
  }

  /// perf prints a frame's address either as it is or as an offset in its object.
  [[nodiscard]] bool frame_fits(const KnownPlace& due, const ScriptFrame& seen,
                                const Attr& attr) const {
    constexpr uint64_t kInPage = 0xfff;
    const bool names_it = due.functions.empty() || !prints("sym", attr) ||
                          contains(symbol_of(due, attr), seen.symbol);
    const bool places_it =
        due.object == nullptr || !prints("dso", attr) || due.object->name == seen.object;
    return ((due.address ^ seen.address) & kInPage) == 0 && names_it && places_it;
  }

  [[nodiscard]] std::string misfit_of_frames(const ShownSample& shown,
                                             const ScriptEntry& entry) const {
    const Attr& attr = subject_.run().events[shown.event].attr;
    std::vector<KnownPlace> due = shown.frames.value_or(std::vector<KnownPlace>());
    if (!shown.frames && (attr.branch_sample_type & abi::branch::kCallStack) != 0) {
      for (const auto& [from, to] : shown.branches) due.push_back(from);
    }
    due.resize(std::min<size_t>(due.size(), most_frames()));
    // On arm64, perf takes a leaf's caller from the link register.
    const size_t most_extra = !shown.frames                          ? SIZE_MAX
                              : attr.samples(abi::sample::kRegsUser) ? 1
                                                                     : 0;
    size_t matched = 0;
    for (const ScriptFrame& frame : entry.frames)
      matched += matched < due.size() && frame_fits(due[matched], frame, attr) ? 1 : 0;
    if (matched < due.size() && entry.frames.size() < most_frames() + (most_extra == 0 ? 1 : 0)) {
      const KnownPlace& place = due[matched];
      return fmt::format("with {} frames, and without {:#x} {}({}), frame {} of the file's {}",
                         entry.frames.size(), place.address,
                         place.functions.empty() ? "" : symbol_of(place, attr)[0] + " ",
                         place.object != nullptr ? place.object->name : "?", matched + 1,
                         due.size());
    }
    if (entry.frames.size() - matched <= most_extra && entry.frames.size() <= most_frames())
      return "";
    return fmt::format("with {} frames, where {} are due", entry.frames.size(), due.size());
  }

  [[nodiscard]] size_t most_frames() const {
    constexpr size_t kAllFrames = 1 << 20;
    return parse_integer(options_.value_of("--max-stack")).value_or(kAllFrames);
  }

  [[nodiscard]] bool prints_graph(const Attr& attr) const {
    return attr.samples(abi::sample::kCallchain) && !options_.has("-G") && prints("ip", attr);
  }

  [[nodiscard]] std::optional<std::pair<const char*, std::string>> misfit_of(
      const ShownSample& shown, const ScriptEntry& entry) const {
    const auto wrong = [](const std::string& due) {
      return std::pair("script-wrong-field", fmt::format("where '{}' is due", due));
    };
    const Attr& attr = subject_.run().events[shown.event].attr;
    const bool knows_start = !prints("comm", attr) || !shown.comm.empty();
    const Strings head =
        concatenated(words_of(prints("comm", attr) ? shown.comm : ""), head_of(shown.sample, attr));
    if (entry.before.size() < head.size() || (knows_start && entry.before.size() > head.size()) ||
        !std::equal(head.rbegin(), head.rend(), entry.before.rbegin()))
      return wrong(join(head, " "));
    auto seen = entry.after.begin();
    for (const Word& due : tail_of(shown, prints_graph(attr))) {
      seen = std::find_if(seen, entry.after.end(),
                          [&](const std::string& word) { return word_fits(due, word); });
      if (seen++ == entry.after.end()) return wrong(due[0]);
    }
    const std::string frames = prints_graph(attr) ? misfit_of_frames(shown, entry) : "";
    if (!frames.empty()) return std::pair("script-wrong-stack", frames);
    return std::nullopt;
  }

  /// The file holds only a stack dump, so the frames are held against the workload's callers.
  void judge_unwinding(const ShownSample& shown, const ScriptEntry& entry) {
    const Attr& attr = subject_.run().events[shown.event].attr;
    if (!attr.samples(abi::sample::kStackUser) || !prints_graph(attr) || shown.callers.empty())
      return;
    ++unwound_;
    Strings names;
    for (const ScriptFrame& frame : entry.frames) {
      const std::string name = frame.symbol.substr(0, frame.symbol.rfind('+'));
      // A function can call itself, but not from the sample's own address.
      if (names.empty() || names.back() != name || frame.address == entry.frames[0].address)
        names.push_back(name);
    }
    const size_t due = std::min(shown.callers.size(), most_frames());
    names.resize(std::min(names.size(), due));
    unwinding_.unless(std::ranges::equal(names, std::span(shown.callers).first(due)),
                      "script-wrong-stack", "'{}' has the stack '{}', where '{}' is due",
                      entry.line, join(names, " < "), join(shown.callers, " < "));
    for (size_t i = 1; i < std::min(due, entry.frames.size()); ++i) {
      const std::string& symbol = entry.frames[i].symbol;
      unwinding_.unless(!is_return_address(symbol, shown.sample), "script-wrong-stack",
                        "'{}' has the caller {}, which is where the call returns to and not in it",
                        entry.line, symbol);
    }
  }

  /// Whether "function+0x12" is a word of the stack dump. An unwinder gives the byte before that.
  [[nodiscard]] bool is_return_address(const std::string& symbol, const Sample& sample) const {
    const Strings parts = split(symbol, '+');
    const std::vector<AddressRange>& symbols = subject_.run().perf->symbols;
    const auto function = std::ranges::find(symbols, parts[0], &AddressRange::name);
    if (parts.size() != 2 || function == symbols.end()) return false;
    const uint64_t address = function->begin + parse_integer(parts[1]).value_or(0);
    for (Cursor in(sample.stack, sample.order, "the stack dump"); in.left() >= 8;) {
      if (in.u64() == address) return true;
    }
    return false;
  }

  void judge_records(const RecordCounts& records) {
    const std::map<std::string, Strings> kinds = {
        {"--show-task-events", {"COMM", "FORK(*", "EXIT(*"}},
        {"--show-mmap-events", {"MMAP", "MMAP2"}},
        {"--show-switch-events", {"SWITCH *"}},
        {"--show-lost-events", {"LOST *"}}};
    for (const auto& [option, globs] : kinds) {
      if (!options_.has(option.c_str()) || options_.filters()) continue;
      std::map<std::string, std::pair<uint64_t, uint64_t>> both;
      for (const auto& [key, count] : records) both[key].first = count;
      for (const auto& [key, count] : listing_.records) both[key].second = count;
      for (const auto& [key, counts] : both) {
        found_.unless(!word_fits(globs, key) || counts.first == counts.second,
                      "script-wrong-records", "{} prints {} records '{}', and the file has {}",
                      options_.command(), counts.second, key, counts.first);
      }
    }
  }

  Subject subject_;
  ReadOptions options_;
  ScriptListing listing_;
  Mismatches& found_;
  std::multimap<uint64_t, const ScriptEntry*> unmatched_;  // by time
  std::optional<uint64_t> origin_;
  Mismatches unwinding_;
  uint64_t unwound_ = 0;
};

}  // namespace

std::unique_ptr<Readback> script_readback(const Subject& subject, const PerfOutput& output,
                                          Mismatches& found) {
  return std::make_unique<ScriptReadback>(subject, output, found);
}

}  // namespace pmucheck
