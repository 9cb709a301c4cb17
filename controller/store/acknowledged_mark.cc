#include "controller/store/acknowledged_mark.h"

#include <fcntl.h>
#include <unistd.h>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "common/status/status.h"
#include "common/system/files.h"

namespace perflab::controller {
namespace {

constexpr const char* kMarkFile = "ACKNOWLEDGED";

// Of one length, so that it is overwritten in place, even on a full disk.
std::string MarkText(uint64_t sequence) { return absl::StrFormat("%020d\n", sequence); }

}  // namespace

std::optional<uint64_t> AcknowledgedMark::Read(const std::filesystem::path& store) {
  uint64_t sequence = 0;
  if (!absl::SimpleAtoi(system::ReadFile(store / kMarkFile, system::kMiB).value_or(""), &sequence))
    return std::nullopt;
  return sequence;
}

absl::Status AcknowledgedMark::Open(const std::filesystem::path& store, uint64_t sequence) {
  const std::filesystem::path path = store / kMarkFile;
  if (Read(store) != sequence) RETURN_IF_ERROR(system::WriteFile(path, MarkText(sequence)));
  file_ = system::Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  sequence_ = sequence;
  return file_.valid() ? absl::OkStatus()
                       : Failure("cannot write ", path.string(), ": ", system::ErrnoText());
}

void AcknowledgedMark::Raise(uint64_t sequence) {
  const std::lock_guard lock(mutex_);
  if (sequence <= sequence_) return;
  const std::string text = MarkText(sequence);
  // If it fails, the mark stays behind, which is safe.
  if (pwrite(file_.get(), text.data(), text.size(), 0) > 0) sequence_ = sequence;
}

}  // namespace perflab::controller
