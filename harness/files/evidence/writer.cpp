#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "files/evidence/evidence.h"

namespace pmucheck {

EvidenceWriter::EvidenceWriter(Path folder, const Judge& judge)
    : folder_(std::move(folder)), index_{.judge = judge} {
  std::error_code error;
  std::filesystem::create_directories(folder_, error);
  // Of two runs at once, only one can create the index.
  const Path index = evidence_index_path(folder_);
  if (!error && !Fd(open(index.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666))) {
    error.assign(errno, std::generic_category());
    if (error == std::errc::file_exists) {
      throw InputError(fmt::format(
          "--evidence: {} holds the evidence of another run; remove it, or give a new folder",
          folder_.string()));
    }
  }
  if (error) {
    throw InputError(fmt::format("--evidence: cannot write in {}: {}; give another folder",
                                 folder_.string(), error.message()));
  }
  try {
    write_evidence_index(folder_, index_);
  } catch (const HarnessError&) {
    unlink(index.c_str());
    throw;
  }
}

Path EvidenceWriter::begin_case(const std::string& id) {
  Path folder = evidence_path(folder_, id);
  if (index_.running == id) return folder;
  // What is there already, such as a link to elsewhere, is never written into.
  if (mkdir(folder.c_str(), 0777) != 0) throw_errno("create " + folder.string());
  index_.running = id;
  trials_.clear();
  return folder;
}

void EvidenceWriter::add_trial(const std::string& id, std::span<const Trace> runs,
                               const Strings& cases) {
  const Path folder = begin_case(id);
  if (trials_.empty()) write_evidence_index(folder_, index_);
  Strings names;
  for (const Trace& run : runs) {
    std::string name = fmt::format("trial-{}", trials_.size() + 1);
    if (runs.size() > 1) name += fmt::format("-run-{}", names.size() + 1);
    save_trace(folder / name, run, index_.judge.machine, {"pmucheck", "run", id});
    write_whole_file(folder / (name + ".yaml"), cases.at(names.size()));
    names.push_back(name);
  }
  trials_.push_back(names);
}

void EvidenceWriter::add_result(const Result& result) {
  const Path folder = begin_case(result.id);
  write_whole_file(folder / "case.json", json_text({{"result", result}, {"trials", trials_}}));
  index_.cases.push_back(result.id);
  index_.running.clear();
  write_evidence_index(folder_, index_);
}

void EvidenceWriter::finish() {
  index_.complete = true;
  write_evidence_index(folder_, index_);
}

}  // namespace pmucheck
