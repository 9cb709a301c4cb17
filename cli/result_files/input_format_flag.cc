#include "cli/result_files/input_format_flag.h"

#include <future>

#include "cli/command_line/console.h"
#include "formats/files/load_paths.h"

namespace perflab::cli {
namespace {

absl::StatusOr<formats::ResultSet> ReadQuietly(const std::vector<std::string>& paths,
                                               const std::string& format,
                                               const formats::ReadOptions& options) {
  ASSIGN_OR_RETURN(
      std::vector<formats::Input> inputs,
      formats::LoadPaths(std::vector<std::filesystem::path>(paths.begin(), paths.end()),
                         !options.pattern.empty()));
  ASSIGN_OR_RETURN(formats::ResultSet result_set,
                   formats::Read(std::move(inputs), format, options));
  for (formats::ResultFile& file : result_set.files) file.raw.clear();
  return result_set;
}

}  // namespace

absl::StatusOr<std::vector<formats::Results>> InputFormatFlag::Read(
    const std::vector<std::string>& paths, formats::ReadOptions options) const {
  options.pattern = pattern_;
  ASSIGN_OR_RETURN(formats::ResultSet result_set, ReadQuietly(paths, name_, options));
  for (const std::string& warning : result_set.warnings) Warn(warning);
  std::vector<formats::Results> files;
  files.reserve(result_set.files.size());
  for (formats::ResultFile& file : result_set.files) files.push_back(std::move(file.results));
  return files;
}

absl::Status InputFormatFlag::ReadEach(
    const std::vector<std::string>& paths,
    const std::function<void(size_t, const formats::Results&)>& take) const {
  std::vector<std::future<absl::StatusOr<formats::ResultSet>>> pending;
  for (size_t at = 0; at < paths.size(); ++at) {
    while (pending.size() < std::min(at + 2, paths.size())) {
      pending.push_back(std::async(std::launch::async, ReadQuietly,
                                   std::vector{paths[pending.size()]}, name_,
                                   formats::ReadOptions{.pattern = pattern_}));
    }
    ASSIGN_OR_RETURN(const formats::ResultSet result_set, pending[at].get());
    for (const std::string& warning : result_set.warnings) Warn(warning);
    for (const formats::ResultFile& file : result_set.files) take(at, file.results);
  }
  return absl::OkStatus();
}

}  // namespace perflab::cli
