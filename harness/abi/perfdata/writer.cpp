#include "abi/perfdata/writer.h"

#include <algorithm>

#include "abi/perfdata/format.h"

namespace pmucheck::perfdata {
namespace {

Packer& put_string(Packer& out, std::string_view text) {
  return out.u32(Packer::padded_size(text)).text(text);
}

/// perf refuses attrs that are larger than its own, so the fields that no event uses are left off.
size_t least_attr_size(const Description& description) {
  size_t size = 96;  // Linux 3.7's, from which on the sizes rise by 8
  for (const Event& event : description.events) {
    const size_t last_used = encode_attr(event.attr).find_last_not_of('\0');
    size = std::max(size, (last_used / 8 + 1) * 8);
  }
  return size;
}

std::string attr_of_size(const Attr& attr, size_t size, std::endian order) {
  return encode_attr(attr, order).replace(4, 4, Packer(order).u32(size).bytes()).substr(0, size);
}

std::string event_names_feature(const Description& description) {
  Packer out(description.order);
  const size_t attr_size = least_attr_size(description);
  out.u32(description.events.size()).u32(attr_size);
  for (const Event& event : description.events) {
    out.raw(attr_of_size(event.attr, attr_size, description.order)).u32(event.ids.size());
    put_string(out, event.name);
    for (const uint64_t id : event.ids) out.u64(id);
  }
  return out.bytes();
}

/// Empty if there is no group.
std::string groups_feature(const Description& description) {
  std::map<size_t, size_t> sizes;
  for (const Event& event : description.events) ++sizes[event.leader];
  std::erase_if(sizes, [](const auto& group) { return group.second < 2; });
  if (sizes.empty()) return "";
  Packer out(description.order);
  out.u32(sizes.size());
  for (const auto& [leader, size] : sizes) put_string(out, "{anon_group}").u32(leader).u32(size);
  return out.bytes();
}

std::map<uint32_t, std::string> features_to_write(const Description& description) {
  const Machine& machine = description.machine;
  const auto text = [&](std::string_view value) {
    Packer out(description.order);
    return put_string(out, value).bytes();
  };
  Packer command(description.order);
  command.u32(description.command.size());
  for (const std::string& word : description.command) put_string(command, word);
  Packer pmus(description.order);
  pmus.u32(machine.pmus.size());
  for (const Pmu& pmu : machine.pmus) put_string(pmus.u32(pmu.type), pmu.name);

  std::map<uint32_t, std::string> features = {
      {feature::kTracingData, tracing_data(description)},
      // perf needs HOSTNAME to tell the byte order of the feature bitmap. The real name is left
      // out, since evidence is passed on to others.
      {feature::kHostname, text("localhost")},
      {feature::kOsRelease, text(machine.kernel)},
      {feature::kArch, text(machine.arch)},
      {feature::kNrCpus, Packer(description.order).u32(machine.cpus).u32(machine.cpus).bytes()},
      {feature::kCpuDesc, text(machine.cpu_model)},
      {feature::kCpuId, machine.cpu_vendor.empty() ? "" : text(machine.cpu_vendor)},
      {feature::kCmdline, description.command.empty() ? "" : command.bytes()},
      {feature::kEventDesc, event_names_feature(description)},
      {feature::kPmuMappings, machine.pmus.empty() ? "" : pmus.bytes()},
      {feature::kGroupDesc, groups_feature(description)}};
  std::erase_if(features, [](const auto& each) { return each.second.empty(); });
  return features;
}

}  // namespace

std::string record_bytes(uint32_t type, uint16_t misc, std::string_view body, std::endian order) {
  return Packer(order)
      .u32(type)
      .u16(misc)
      .u16(abi::record::kHeaderSize + body.size())
      .raw(body)
      .bytes();
}

std::string perf_data_file(const Description& description, std::string_view records) {
  const std::endian order = description.order;
  const size_t attr_size = least_attr_size(description);
  Packer ids(order);
  Packer attrs(order);
  for (const Event& event : description.events) {
    attrs.raw(attr_of_size(event.attr, attr_size, order));
    attrs.u64(kFileHeaderSize + ids.bytes().size()).u64(event.ids.size() * 8);
    for (const uint64_t id : event.ids) ids.u64(id);
  }
  const uint64_t attrs_at = kFileHeaderSize + ids.bytes().size();
  const uint64_t data_at = attrs_at + attrs.bytes().size();
  const auto features = features_to_write(description);
  uint64_t bitmap = 0;
  for (const auto& [number, bytes] : features) bitmap |= uint64_t{1} << number;

  Packer out(order);
  out.u64(kMagic).u64(kFileHeaderSize).u64(attr_size + kSectionSize);
  out.u64(attrs_at).u64(attrs.bytes().size()).u64(data_at).u64(records.size());
  out.u64(0).u64(0);  // the obsolete event_types section
  out.u64(bitmap).u64(0).u64(0).u64(0);
  out.raw(ids.bytes()).raw(attrs.bytes()).raw(records);
  uint64_t feature_at = out.bytes().size() + (features.size() * kSectionSize);
  for (const auto& [number, bytes] : features) {
    out.u64(feature_at).u64(bytes.size());
    feature_at += bytes.size();
  }
  for (const auto& [number, bytes] : features) out.raw(bytes);
  return out.bytes();
}

}  // namespace pmucheck::perfdata
