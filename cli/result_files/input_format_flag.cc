#include "cli/result_files/input_format_flag.h"

#include <future>

#include "cli/command_line/console.h"

namespace perflab::cli {
namespace {

absl::StatusOr<formats::ResultSet> ReadQuietly(const std::vector<std::string>& paths,
                                             const std::string& format,
                                             const formats::ReadOptions& rules) {
  ASSIGN_OR_RETURN(
      std::vector<formats::Input> inputs,
      formats::LoadPaths(std::vector<std::filesystem::path>(paths.begin(), paths.end()),
                         !rules.pattern.empty()));
  ASSIGN_OR_RETURN(formats::ResultSet reading, formats::Read(std::move(inputs), format, rules));
  for (formats::ResultFile& file : reading.files) file.raw.clear();
  return reading;
}

}  // namespace

absl::StatusOr<std::vector<formats::Results>> InputFormatFlag::Read(
    const std::vector<std::string>& paths, formats::ReadOptions rules) const {
  rules.pattern = pattern_;
  ASSIGN_OR_RETURN(formats::ResultSet reading, ReadQuietly(paths, name_, rules));
  for (const std::string& warning : reading.warnings) Warn(warning);
  std::vector<formats::Results> files;
  files.reserve(reading.files.size());
  for (formats::ResultFile& file : reading.files) files.push_back(std::move(file.results));
  return files;
}

absl::Status InputFormatFlag::ReadEach(
    const std::vector<std::string>& paths,
    const std::function<void(size_t, const formats::Results&)>& take) const {
  std::vector<std::future<absl::StatusOr<formats::ResultSet>>> readings;
  for (size_t at = 0; at < paths.size(); ++at) {
    while (readings.size() < std::min(at + 2, paths.size())) {
      readings.push_back(std::async(std::launch::async, ReadQuietly,
                                    std::vector{paths[readings.size()]}, name_,
                                    formats::ReadOptions{.pattern = pattern_}));
    }
    ASSIGN_OR_RETURN(const formats::ResultSet reading, readings[at].get());
    for (const std::string& warning : reading.warnings) Warn(warning);
    for (const formats::ResultFile& file : reading.files) take(at, file.results);
  }
  return absl::OkStatus();
}

}  // namespace perflab::cli
