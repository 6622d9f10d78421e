#include <bitset>

#include "abi/perfdata/record_stream.h"
#include "base/error.h"

namespace pmucheck::perfdata {
namespace {

using Features = std::bitset<kFeatureBits>;
using namespace std::string_view_literals;

// Before Linux 2.6.33 the header had no features, and in 2.6.31 no event types either.
constexpr uint64_t kHeaderSizeWithoutFeatures = 72;
constexpr uint64_t kLeastHeaderSize = 56;

struct Section {
  uint64_t offset = 0;
  uint64_t size = 0;
};
Section take_section(Cursor& in) { return {in.u64(), in.u64()}; }

[[noreturn]] void reject_foreign(const Input& input, std::string_view start) {
  constexpr auto kPackers =
      std::to_array<std::pair<std::string_view, const char*>>({{"\x1f\x8b", "gzip"},
                                                               {"\xfd"
                                                                "7zXZ",
                                                                "xz"},
                                                               {"\x28\xb5\x2f\xfd", "zstd"},
                                                               {"BZh", "bzip2"},
                                                               {"PK\x03\x04", "zip"}});
  std::string cause = "it does not begin with PERFILE2; give a file that 'perf record' wrote";
  for (const auto& [magic, tool] : kPackers) {
    if (start.starts_with(magic))
      cause = fmt::format("it is packed with {}; unpack it first", tool);
  }
  if (start.starts_with("\0\0\0\0\0\0\0\0"sv)) {
    cause = "its header was never written; record it again, and let the writer end";
  }
  if (start.empty()) cause = "it is empty; record it again";
  throw InputError(fmt::format("{}: at offset 0: not a perf.data file: {}", input.name(), cause));
}

std::endian byte_order_of(Input& input) {
  const std::string_view start = input.peek(kPipeHeaderSize);
  const std::string_view magic = start.substr(0, 8);
  if (magic != kOldMagic && magic != "PERFILE2" && magic != "2ELIFREP")
    reject_foreign(input, start);
  if (start.size() < kPipeHeaderSize) {
    input.reject(start.size(), "the file is cut short inside its header");
  }
  // The old magic does not tell, but the header's size, which follows it, is a small number.
  const bool big = magic == kOldMagic ? start[8] == 0 : magic[0] == '2';
  return big ? std::endian::big : std::endian::little;
}

/// The bitmap is an array of the writer's longs, whose size shows only in big-endian files.
Features features_of(std::string_view bitmap, std::endian order) {
  const auto in_words_of = [&](size_t bits) {
    Cursor in(bitmap, order, "the header");
    Features features;
    for (size_t at = 0; at < kFeatureBits; at += bits) {
      features |= Features(bits == 64 ? in.u64() : in.u32()) << at;
    }
    return features;
  };
  const Features always_some(0xfe);  // from TRACING_DATA to NRCPUS
  const Features wide = in_words_of(64);
  const Features narrow = in_words_of(32);
  return (wide & always_some).none() && (narrow & always_some).any() ? narrow : wide;
}

std::string required_bytes(const Input& input, Section section, uint64_t most, const char* what) {
  if (section.size > most) {
    throw Malformed(fmt::format("{} take {} bytes, past the limit of {}", what,
                                grouped(section.size), grouped(most)));
  }
  auto bytes = input.read_at(section.offset, section.size);
  if (!bytes) {
    throw Malformed(fmt::format("the file is cut short at {} bytes, before the end of {}",
                                grouped(input.size()), what));
  }
  return std::move(*bytes);
}

void read_attr(const Input& input, Section entry, Description& description) {
  const std::string bytes = required_bytes(input, entry, entry.size, "the attrs");
  Cursor in(bytes, description.order, "an attr");
  const Attr attr = decode_attr(in.take(entry.size - kSectionSize), description.order);
  const std::string list = required_bytes(input, take_section(in), kMostIds * 8, "an event's ids");
  add_event(description, attr, Cursor(list, description.order, "a list of ids"));
}

void read_attrs(const Input& input, uint64_t each, Section attrs, Description& description) {
  if (each < kLeastAttrSize + kSectionSize || each > kMostAttrSize) {
    input.reject(16, fmt::format("the size of an attr is {}, not from {} to {}", each,
                                 kLeastAttrSize + kSectionSize, kMostAttrSize));
  }
  if (attrs.size == 0 || attrs.size % each != 0) {
    input.reject(32, fmt::format("the attrs take {} bytes, which is not one or more of {}",
                                 attrs.size, each));
  }
  uint64_t ids = 0;
  for (uint64_t done = 0; done < attrs.size; done += each) {
    const Section entry{attrs.offset + done, each};
    input.reading_at(entry.offset, [&] { read_attr(input, entry, description); });
    ids += description.events.back().ids.size();
    if (ids > input.size() / 8) input.reject(entry.offset, "the events' lists of ids overlap");
  }
}

/// False if the file ends before its features do.
bool read_features(const Input& input, uint64_t table, const Features& features,
                   Description& description) {
  bool whole = true;
  for (size_t number = 0; number < kFeatureBits; ++number) {
    if (!features[number]) continue;
    const auto entry = input.read_at(table, kSectionSize);
    if (!entry) return false;
    table += kSectionSize;
    Cursor in(*entry, description.order, "the table of features");
    const Section section = take_section(in);
    if (section.offset > input.size() || section.size > input.size() - section.offset) {
      whole = false;
    } else if (is_wanted_feature(number)) {
      input.reading_at(section.offset, [&] {
        read_feature(number, required_bytes(input, section, kMostFeatureSize, "a feature's fields"),
                     description);
      });
    }
  }
  return whole;
}

/// perf fills in the size of the data when it ends. A file that was ended with no records has the
/// table of features in their place, and no record's header reads as an offset into the file.
bool writer_was_killed(const Input& input, Section data, std::endian order) {
  if (data.size != 0) return false;
  const auto first = input.read_at(data.offset, 8);
  if (!first) return true;
  const uint64_t offset = Cursor(*first, order, "the data").u64();
  return offset <= data.offset || offset > input.size();
}

Layout read_file_header(Input& input, uint64_t size, Description& description) {
  input.make_seekable();
  const auto header = input.read_at(0, std::min(size, kFileHeaderSize));
  if (!header) input.reject(input.size(), "the file is cut short inside its header");
  Cursor in(*header, description.order, "the header");
  in.take(kPipeHeaderSize);
  const uint64_t attr_size = in.u64();
  read_attrs(input, attr_size, take_section(in), description);
  const Section data = take_section(in);
  if (data.offset < size || data.size > Input::kNoEnd - data.offset) {
    input.reject(
        40, fmt::format("the data cannot lie at {} and take {} bytes", data.offset, data.size));
  }
  const Features features =
      size < kFileHeaderSize
          ? Features()
          : features_of(header->substr(kHeaderSizeWithoutFeatures), description.order);

  Layout layout{
      .threads = features[feature::kDirFormat], .data_offset = data.offset, .data_size = data.size};
  uint64_t end = data.offset + data.size;
  if (writer_was_killed(input, data, description.order)) {
    layout.partial = "its writer was killed, or is still running";
    end = Input::kNoEnd;
  } else if (end > input.size()) {
    layout.partial = fmt::format("it is cut short at {} bytes, and its records take until {}",
                                 grouped(input.size()), grouped(end));
  } else {
    layout.bounded = true;
    if (!read_features(input, end, features, description)) {
      layout.partial = fmt::format(
          "it is cut short at {} bytes, among the features that follow "
          "its records",
          grouped(input.size()));
    }
  }
  input.select(data.offset, end);
  return layout;
}

}  // namespace

Layout read_header(Input& input, Description& description) {
  description.order = byte_order_of(input);
  const uint64_t size = Cursor(input.buffered().substr(8), description.order, "the header").u64();
  if (size == kPipeHeaderSize) {
    input.consume(size);
    return {.pipe = true};
  }
  const bool known = size == kLeastHeaderSize || size == kHeaderSizeWithoutFeatures ||
                     (size >= kFileHeaderSize && size <= kMostAttrSize);
  if (!known) {
    input.reject(8, fmt::format("the header's size is {}, where a file has {} and a pipe {}", size,
                                kFileHeaderSize, kPipeHeaderSize));
  }
  return read_file_header(input, size, description);
}

}  // namespace pmucheck::perfdata
