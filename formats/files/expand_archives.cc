#include "formats/files/expand_archives.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "common/status/status.h"
#include "common/text/escape.h"
#include "formats/core/path_rules.h"
#include "formats/core/read_limits.h"

namespace perflab::formats {
namespace {

class Expander {
 public:
  absl::Status Add(Input input, int depth) {
    const std::string path = text::Printable(input.file.path);
    if (!archive::IsArchive(input.file.bytes)) {
      if (depth == 0) used_bytes_ += input.file.bytes.size();
      files_.push_back(std::move(input));
      if (used_bytes_ <= kMaxInputBytes && files_.size() <= kMaxFiles) return absl::OkStatus();
      return BadInput(path, ": the input passes the limit of ", kMaxInputBytes >> 20U, " MiB or ",
                      kMaxFiles, " files in all; read fewer at once");
    }
    if (depth == kMaxArchiveDepth) {
      return BadInput(path, ": archives are nested deeper than the limit of ", kMaxArchiveDepth);
    }
    ASSIGN_OR_RETURN(
        std::vector<archive::File> members,
        archive::UnpackMatching(input.file, kMaxInputBytes - used_bytes_, FileMayHoldResults));
    if (members.empty() && input.named_by_user)
      return BadInput(path, ": the archive holds no result files");
    // Inner archives are charged too, or many small ones could each take the whole allowance.
    for (const archive::File& member : members) used_bytes_ += member.bytes.size();
    std::ranges::sort(members, {}, &archive::File::path);
    for (archive::File& member : members) {
      const bool only_gzipped = !absl::StartsWith(member.path, input.file.path + "/");
      RETURN_IF_ERROR(
          Add({std::move(member), input.named_by_user && only_gzipped, input.role}, depth + 1));
    }
    return absl::OkStatus();
  }

  std::vector<Input> TakeFiles() { return std::move(files_); }

 private:
  std::vector<Input> files_;
  uint64_t used_bytes_ = 0;
};

}  // namespace

absl::StatusOr<std::vector<Input>> ExpandArchives(std::vector<Input> inputs) {
  Expander expander;
  for (Input& input : inputs) RETURN_IF_ERROR(expander.Add(std::move(input), 0));
  return expander.TakeFiles();
}

}  // namespace perflab::formats
