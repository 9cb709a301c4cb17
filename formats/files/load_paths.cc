#include "formats/files/load_paths.h"

#include <algorithm>
#include <fstream>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "common/archive/streaming.h"
#include "common/status/status.h"
#include "common/system/files.h"
#include "common/system/links.h"
#include "common/text/escape.h"
#include "formats/core/path_rules.h"
#include "formats/core/read_limits.h"
#include "formats/readers/reader.h"
#include "formats/syntax/logs.h"

namespace perflab::formats {
namespace {

namespace fs = std::filesystem;

// A larger file in a folder is loaded only if this much of it shows results.
constexpr uint64_t kSniffBytes = 2 * system::kMiB;

// The archive that `path` leads into, as results.zip/run-1 does. Empty if there is none.
fs::path ArchiveAbove(fs::path path) {
  std::error_code error;
  if (fs::exists(path, error)) return {};
  while (path.has_relative_path() && !fs::exists(path, error)) path = path.parent_path();
  return HasArchiveEnding(path.string()) && fs::is_regular_file(path, error) ? path : fs::path();
}

bool IsAtOrUnder(absl::string_view path, absl::string_view folder) {
  return absl::ConsumePrefix(&path, folder) && (path.empty() || path.front() == '/');
}

int64_t ModifiedTime(const fs::path& path) {
  std::error_code error;
  // Not every standard library converts between the two clocks.
  const auto age = fs::file_time_type::clock::now() - fs::last_write_time(path, error);
  return error ? 0
               : absl::ToUnixSeconds(absl::Now()) -
                     std::chrono::duration_cast<std::chrono::seconds>(age).count();
}

bool IsLargeAndUnrecognised(const fs::path& path) {
  std::error_code error;
  if (fs::file_size(path, error) <= kSniffBytes || error) return false;
  archive::File start{path.string(), std::string(kSniffBytes, '\0')};
  std::ifstream stream(path, std::ios::binary);
  if (!stream.read(start.bytes.data(), kSniffBytes) || archive::IsArchive(start.bytes)) {
    return false;
  }
  if (FileNameOf(start.path) == kAsvIndex) return false;
  const Document document(start);
  return !ResemblesJsonResults(document.text()) && RecogniseReader(document) == nullptr &&
         std::ranges::none_of(JsonParts(document.text()), ResemblesJsonResults);
}

class Loader {
 public:
  explicit Loader(bool any_text) : any_text_(any_text) {}

  absl::Status AddPath(const fs::path& path) {
    if (const fs::path packed = ArchiveAbove(path); !packed.empty())
      return AddPathInArchive(packed, path);
    std::error_code error;
    if (!fs::is_directory(path, error)) return AddFile(path, {.named_by_user = true});
    ASSIGN_OR_RETURN(const std::vector<fs::path> files, CandidateFilesUnder(path));
    for (const fs::path& file : files) {
      const auto role = !any_text_ && IsLargeAndUnrecognised(file) ? Input::Role::kNotLoaded
                                                                   : Input::Role::kCandidate;
      RETURN_IF_ERROR(AddFile(file, {.named_by_user = false, .role = role}));
    }
    return absl::OkStatus();
  }

  // Comes last, so that a file that was asked for is never taken for a mere companion.
  absl::Status AddCompanions() {
    std::vector<fs::path> companions;
    for (const Input& input : inputs_) {
      for (const std::string& relative : CompanionPaths(input.file.path, input.file.bytes)) {
        companions.emplace_back(PathBeside(input.file.path, relative));
      }
    }
    for (const fs::path& companion : companions) {
      std::error_code error;
      if (!fs::is_regular_file(companion, error)) continue;
      RETURN_IF_ERROR(
          AddFile(companion, {.named_by_user = false, .role = Input::Role::kCompanion}));
    }
    return absl::OkStatus();
  }

  std::vector<Input> TakeInputs() { return std::move(inputs_); }

 private:
  absl::Status AddPathInArchive(const fs::path& packed, const fs::path& path) {
    const std::string part(absl::StripSuffix(text::ValidUtf8(path.generic_string()), "/"));
    const std::string root = text::ValidUtf8(packed.generic_string());
    const auto wanted = [&](absl::string_view member) {
      const std::string full = absl::StrCat(root, "/", member);
      return FileMayHoldResults(member) && (IsAtOrUnder(full, part) || IsAtOrUnder(part, full));
    };
    RETURN_IF_ERROR(archive::ForEachFile(packed, kMaxInputBytes, wanted, [&](archive::File member) {
      return AddMember(std::move(member), part, 1);
    }));
    const auto in_part = [&](const std::string& member) { return IsAtOrUnder(member, part); };
    if (std::ranges::any_of(members_, in_part)) return absl::OkStatus();
    return BadInput(text::Printable(part), ": the archive has no such result file or folder; ",
                    "`perflab show ", text::Printable(root), "` lists its files");
  }

  absl::Status AddMember(archive::File member, const std::string& part, int depth) {
    if (IsAtOrUnder(member.path, part)) {
      if (!members_.insert(member.path).second) return absl::OkStatus();
      const bool named_by_user = member.path == part;
      return Keep({std::move(member), named_by_user});
    }
    if (!IsAtOrUnder(part, member.path) || depth == kMaxArchiveDepth) return absl::OkStatus();
    ASSIGN_OR_RETURN(std::vector<archive::File> inner,
                     archive::UnpackMatching(member, kMaxInputBytes, FileMayHoldResults));
    for (archive::File& file : inner) RETURN_IF_ERROR(AddMember(std::move(file), part, depth + 1));
    return absl::OkStatus();
  }

  absl::Status AddFile(const fs::path& path, Input input) {
    // A file that is reached twice, by a link or through its folder, must count once.
    std::error_code error;
    const fs::path real = fs::canonical(path, error);
    const auto [seen, is_new] = index_by_real_path_.emplace(error ? path : real, inputs_.size());
    if (!is_new) {
      Input& earlier = inputs_[seen->second];
      if (!input.named_by_user || earlier.role != Input::Role::kNotLoaded) {
        earlier.named_by_user |= input.named_by_user;
        return absl::OkStatus();
      }
    }
    input.file.path = text::ValidUtf8(path.generic_string());
    if (input.role != Input::Role::kNotLoaded) {
      ASSIGN_OR_RETURN(input.file.bytes, system::ReadFile(path, kMaxInputBytes));
      input.file.modified = ModifiedTime(path);
    }
    return Keep(std::move(input));
  }

  absl::Status Keep(Input input) {
    total_bytes_ += input.file.bytes.size();
    if (total_bytes_ > kMaxInputBytes) {
      return BadInput(text::Printable(input.file.path), ": the files pass the limit of ",
                      kMaxInputBytes / system::kMiB, " MiB in all; read fewer at once");
    }
    inputs_.push_back(std::move(input));
    return absl::OkStatus();
  }

  bool any_text_;
  std::vector<Input> inputs_;
  std::map<fs::path, size_t> index_by_real_path_;
  std::set<std::string> members_;
  uint64_t total_bytes_ = 0;
};

}  // namespace

absl::StatusOr<std::vector<fs::path>> CandidateFilesUnder(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::recursive_directory_iterator at(folder, error), end; !error && at != end;
       at.increment(error)) {
    const std::string name = at->path().filename().string();
    std::error_code broken_link;
    if (!FolderMayHoldResults(name) || system::IsLink(at->path())) at.disable_recursion_pending();
    if (at->is_regular_file(broken_link) && FileMayHoldResults(name)) files.push_back(at->path());
    if (files.size() > kMaxFiles) {
      return BadInput(folder.string(), ": holds more than the limit of ", kMaxFiles, " files");
    }
  }
  if (error) return BadInput(folder.string(), ": ", error.message());
  if (files.empty()) return BadInput(folder.string(), ": the folder holds no result files");
  std::ranges::sort(files);
  return files;
}

absl::StatusOr<std::vector<Input>> LoadPaths(std::span<const fs::path> paths, bool any_text) {
  Loader loader(any_text);
  for (const fs::path& path : paths) RETURN_IF_ERROR(loader.AddPath(path));
  RETURN_IF_ERROR(loader.AddCompanions());
  return loader.TakeInputs();
}

}  // namespace perflab::formats
