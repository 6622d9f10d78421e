#include <fcntl.h>
#include <gelf.h>

#include <charconv>
#include <fstream>
#include <set>

#include "abi/records/bytes.h"
#include "live/perf/results.h"

namespace pmucheck {
namespace {

/// A packaged program may have been stripped, and perf can then name none of its functions.
std::set<std::string> own_function_names() {
  const Fd file(open("/proc/self/exe", O_RDONLY | O_CLOEXEC));
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_begin(file.get(), ELF_C_READ_MMAP, nullptr),
                                                elf_end);
  std::set<std::string> names;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr header{};
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_SYMTAB) continue;
    Elf_Data* data = elf_getdata(section, nullptr);
    GElf_Sym symbol{};
    for (int i = 0; gelf_getsym(data, i, &symbol) != nullptr; ++i) {
      const char* name = elf_strptr(elf.get(), header.sh_link, symbol.st_name);
      if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && name != nullptr && name[0] != '_')
        names.insert(name);
    }
  }
  return names;
}

/// The functions of the kernel's own text, by their addresses. It is empty if those are hidden.
std::multimap<uint64_t, std::string> kernel_functions() {
  std::multimap<uint64_t, std::string> functions;
  std::ifstream table("/proc/kallsyms");
  for (std::string line; std::getline(table, line);) {
    uint64_t address = 0;
    const char* end = std::from_chars(line.data(), line.data() + line.size(), address, 16).ptr;
    const std::string_view rest(end);
    if (address == 0 || rest.size() < 4 || rest.find('\t') != std::string_view::npos) continue;
    functions.emplace_hint(functions.end(), address, rest.substr(3));
    if (rest.substr(3) == "_etext") break;
  }
  return functions;
}

struct KernelAddresses final : Sink {
  void on_sample(const Sample& sample) override {
    if ((sample.misc & abi::misc::kModeMask) == abi::misc::kKernel) all.insert(sample.ip);
    bool in_kernel = false;
    for (const uint64_t entry : sample.callchain) {
      if (entry >= abi::kContextMax) in_kernel = entry == abi::kContextKernel;
      if (entry < abi::kContextMax && in_kernel) all.insert(entry);
    }
  }
  std::set<uint64_t> all;
};

void add_kernel_symbols(const std::set<uint64_t>& addresses, std::vector<AddressRange>& symbols) {
  static const auto functions = kernel_functions();
  uint64_t noted_until = 0;
  for (const uint64_t address : addresses) {
    const auto after = functions.upper_bound(address);
    if (address < noted_until || after == functions.begin() || after == functions.end()) continue;
    noted_until = after->first;
    for (auto each = functions.lower_bound(std::prev(after)->first); each != after; ++each)
      symbols.push_back({each->second, each->first, after->first, std::string(kKernelSymbol)});
  }
}

}  // namespace

void note_symbols(Trace& trace) {
  static const std::set<std::string> in_table = own_function_names();
  std::vector<AddressRange>& symbols = trace.run.perf->symbols;
  for (const Mark& mark : trace.run.marks) {
    for (const AddressRange& range : mark.work ? mark.work->ranges : std::vector<AddressRange>()) {
      if (in_table.contains(range.name) &&
          std::ranges::count(symbols, range.name, &AddressRange::name) == 0)
        symbols.push_back(range);
    }
  }
  KernelAddresses addresses;
  try {
    trace.replay(addresses);
  } catch (const Malformed&) {
    return;  // The examiner meets the same record, and reports it.
  }
  if (!addresses.all.empty()) add_kernel_symbols(addresses.all, symbols);
}

}  // namespace pmucheck
