#include "cli/parts/result_files.h"

#include "cli/parts/console.h"

namespace perflab::cli {

absl::StatusOr<std::vector<formats::Results>> InputFormatFlag::Read(
    const std::vector<std::string>& paths) const {
  ASSIGN_OR_RETURN(
      std::vector<formats::Input> inputs,
      formats::LoadPaths(std::vector<std::filesystem::path>(paths.begin(), paths.end())));
  ASSIGN_OR_RETURN(formats::Reading reading, formats::Read(std::move(inputs), name_));
  for (const std::string& warning : reading.warnings) Warn(warning);
  std::vector<formats::Results> files;
  files.reserve(reading.files.size());
  for (formats::ResultFile& file : reading.files) files.push_back(std::move(file.results));
  return files;
}

}  // namespace perflab::cli
