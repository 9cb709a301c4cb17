#include "cli/result_files/dotnet_uploads.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "cli/command_line/console.h"
#include "common/archive/streaming.h"
#include "common/status/status.h"
#include "common/text/escape.h"
#include "formats/core/document.h"
#include "formats/core/path_rules.h"
#include "formats/core/read_limits.h"
#include "formats/files/load_paths.h"
#include "formats/files/read.h"

namespace perflab::cli {
namespace {

formats::DotNetOrigin OriginOfEntry(absl::string_view path) {
  return formats::DotNetOriginOf(absl::StrCat(path, formats::HasArchiveEnding(path) ? "/" : ""));
}

void ReadClassAndHarnessVersion(archive::File& raw, UploadedFile& file) {
  const formats::Document document(raw);
  const absl::string_view title = document.json()["Title"].Text();
  file.reported_class = std::string(title.substr(0, title.find('-')));
  const absl::string_view version =
      document.json()["HostEnvironmentInfo"]["BenchmarkDotNetVersion"].Text();
  for (const absl::string_view part : absl::StrSplit(version.substr(0, version.find('-')), '.')) {
    if (int number = 0; absl::SimpleAtoi(part, &number)) file.harness_version.push_back(number);
  }
}

class UploadReader {
 public:
  UploadReader(const std::filesystem::path& input, const UploadQuery& query)
      : root_(text::ValidUtf8((input / "").generic_string())), query_(query) {}

  absl::Status AddFolder(const std::filesystem::path& folder) {
    ASSIGN_OR_RETURN(const auto paths, formats::CandidateFilesUnder(folder));
    std::map<std::filesystem::path, std::vector<std::filesystem::path>> loose;
    for (const std::filesystem::path& path : paths) {
      if (!IsWanted(path.generic_string())) continue;
      if (formats::HasArchiveEnding(path.generic_string())) {
        RETURN_IF_ERROR(AddArchive(path));
      } else {
        loose[path.parent_path()].push_back(path);
      }
    }
    for (const auto& [parent, files] : loose) {
      ASSIGN_OR_RETURN(std::vector<formats::Input> inputs, formats::LoadPaths(files));
      for (formats::Input& input : inputs) input.named_by_user = false;
      RETURN_IF_ERROR(Add(std::move(inputs)));
    }
    return absl::OkStatus();
  }

  absl::Status AddArchive(const std::filesystem::path& path) {
    std::vector<formats::Input> loose;
    uint64_t loose_bytes = 0;
    const auto wanted = [&](absl::string_view member) {
      return formats::FileMayHoldResults(member) &&
             IsWanted(absl::StrCat(path.generic_string(), "/", member));
    };
    RETURN_IF_ERROR(archive::ForEachFile(
        path, formats::kMaxInputBytes, wanted, [&](archive::File member) -> absl::Status {
          if (formats::HasArchiveEnding(member.path)) {
            std::vector<formats::Input> upload;
            upload.push_back({std::move(member), /*named=*/false});
            return Add(std::move(upload));
          }
          loose_bytes += member.bytes.size();
          loose.push_back({std::move(member), /*named=*/false});
          // The read then fails, and names its limit.
          const bool too_much =
              loose_bytes > formats::kMaxInputBytes || loose.size() > formats::kMaxFiles;
          return too_much ? Add(std::exchange(loose, {})) : absl::OkStatus();
        }));
    return loose.empty() ? absl::OkStatus() : Add(std::move(loose));
  }

  // Every side must be one version that has results.
  absl::Status CheckVersions(const std::string& input) const {
    for (size_t side = 0; side < query_.versions.size(); ++side) {
      std::set<std::string> versions;
      for (const UploadedFile& file : files_) {
        if (file.side == side) versions.insert(file.origin.version);
      }
      if (versions.size() > 1) {
        return BadInput(text::Quoted(query_.versions[side]), " may mean ",
                        absl::StrJoin(versions, " or "), "; write the version in full");
      }
      if (!versions.empty()) continue;
      return NotFound(input, " has no results of the .NET version ",
                      text::Quoted(query_.versions[side]),
                      versions_.empty() ? "; to pair other results by name, give a folder"
                                        : "; its paths name " + absl::StrJoin(versions_, ", "));
    }
    return absl::OkStatus();
  }

  std::vector<UploadedFile> TakeFiles() { return std::move(files_); }

 private:
  std::optional<size_t> SideOf(const std::string& version) {
    if (version.empty()) return std::nullopt;
    versions_.insert(version);
    for (size_t side = 0; side < query_.versions.size(); ++side) {
      if (NamesVersion(query_.versions[side], version)) return side;
    }
    return std::nullopt;
  }

  // Only a monthly run's name tells for sure which version an archive holds.
  bool IsWanted(absl::string_view path) {
    const formats::DotNetOrigin origin = OriginOfEntry(absl::StripPrefix(path, root_));
    if (origin.version.empty() && !origin.upload.empty()) return true;
    return SideOf(origin.version) ||
           (origin.monthly_run.empty() && formats::HasArchiveEnding(path));
  }

  absl::Status Add(std::vector<formats::Input> inputs) {
    ASSIGN_OR_RETURN(formats::ResultSet result_set,
                     formats::Read(std::move(inputs), query_.format,
                                   {.allow_mixed_platforms = true, .may_be_empty = true}));
    for (const std::string& warning : result_set.warnings) Warn(warning);
    for (formats::ResultFile& found : result_set.files) {
      UploadedFile file{.origin =
                            formats::DotNetOriginOf(absl::StripPrefix(found.results.path, root_))};
      if (file.origin.version.empty() &&
          uploads_without_version_.insert(file.origin.upload).second) {
        Warn(text::Printable(root_ + file.origin.upload) +
             ": passed over, as no name in its path gives a .NET version");
      }
      const std::optional<size_t> side = SideOf(file.origin.version);
      if (!side) continue;
      file.side = *side;
      if (query_.newest_only) ReadClassAndHarnessVersion(found.raw.front(), file);
      file.results = std::move(found.results);
      files_.push_back(std::move(file));
    }
    return absl::OkStatus();
  }

  std::string root_;
  const UploadQuery& query_;
  std::set<std::string> versions_;
  std::set<std::string> uploads_without_version_;
  std::vector<UploadedFile> files_;
};

absl::Status CheckPairs(const std::string& input, const std::vector<UploadedFile>& files) {
  std::map<std::string, std::map<size_t, const UploadedFile*>> sides_by_machine;
  for (const UploadedFile& file : files) sides_by_machine[file.machine].emplace(file.side, &file);
  bool any_pair = false;
  for (const auto& [machine, sides] : sides_by_machine) {
    any_pair = any_pair || sides.size() > 1;
    if (sides.size() > 1) continue;
    const UploadedFile& file = *sides.begin()->second;
    Warn(absl::StrCat("machine ", text::Quoted(machine), " has only ", file.origin.version,
                      ", as in ", text::Printable(file.results.path)));
  }
  if (any_pair) return absl::OkStatus();
  return NotFound(input,
                  " has no machine with two of the versions; runs are paired if their "
                  "folders, device name, architecture, system and processor agree");
}

// Of the files and archives in a folder or archive. What cannot be listed is left to the read.
std::vector<formats::DotNetOrigin> OriginsIn(const std::filesystem::path& input,
                                             absl::string_view prefix) {
  std::vector<formats::DotNetOrigin> origins;
  const auto note = [&](absl::string_view path) {
    origins.push_back(OriginOfEntry(absl::StrCat(prefix, path)));
    return false;
  };
  if (std::error_code ignored; !std::filesystem::is_directory(input, ignored)) {
    const auto nothing = [](const archive::File&) { return absl::OkStatus(); };
    archive::ForEachFile(input, 0, note, nothing).IgnoreError();
  } else if (const auto paths = formats::CandidateFilesUnder(input); paths.ok()) {
    for (const auto& path : *paths) note(path.lexically_relative(input).generic_string());
  }
  return origins;
}

bool HoldsSeveralMachines(const std::filesystem::path& folder, const std::string& version) {
  std::set<std::string> uploads;
  for (const formats::DotNetOrigin& origin :
       OriginsIn(folder / version, absl::StrCat(formats::WithoutArchiveEnding(version), "/"))) {
    if (!origin.monthly_run.empty() || !origin.owner.empty()) uploads.insert(origin.upload);
  }
  uploads.erase("");
  return uploads.size() > 1;
}

}  // namespace

bool NeedsPairingByMachine(const std::filesystem::path& folder,
                           const std::vector<PairedEntry>& entries,
                           const std::vector<std::string>& texts) {
  const auto is_version = [](absl::string_view name) {
    return !formats::DotNetVersionNamed(formats::WithoutArchiveEnding(name)).empty();
  };
  if (std::ranges::none_of(entries, &PairedEntry::has_partner)) {
    return std::ranges::all_of(texts, is_version) ||
           std::ranges::any_of(OriginsIn(folder, ""), [](const formats::DotNetOrigin& origin) {
             return !origin.version.empty() && !origin.upload.empty();
           });
  }
  return std::ranges::all_of(texts, is_version) &&
         std::ranges::any_of(entries, [&](const PairedEntry& entry) {
           if (!formats::DotNetOriginOf(entry.name + "/").monthly_run.empty()) return true;
           return is_version(entry.name) && HoldsSeveralMachines(folder, entry.name);
         });
}

absl::StatusOr<std::vector<UploadedFile>> ReadUploads(const std::filesystem::path& input,
                                                      const UploadQuery& query) {
  UploadReader reader(input, query);
  std::error_code ignored;
  RETURN_IF_ERROR(std::filesystem::is_directory(input, ignored) ? reader.AddFolder(input)
                                                                : reader.AddArchive(input));
  RETURN_IF_ERROR(reader.CheckVersions(input.string()));
  std::vector<UploadedFile> files = reader.TakeFiles();
  NameMachines(files);
  DropRepeatedFiles(files);
  if (query.newest_only) KeepNewestReports(files);
  RETURN_IF_ERROR(CheckPairs(input.string(), files));
  return files;
}

}  // namespace perflab::cli
