// Tells which uploaded .NET results are of one machine. No I/O.
#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "formats/core/result.h"
#include "formats/files/dotnet_paths.h"

namespace perflab::cli {

struct UploadedFile {
  formats::Results results;
  formats::DotNetOrigin origin;
  size_t side = 0;
  std::string machine;

  // As BenchmarkDotNet states them. Only KeepNewestReports needs these.
  std::string reported_class;
  std::vector<int> harness_version;
};

// True if `text` spells `version`, or is no whole version but ends it, as "preview3" may.
bool NamesVersion(absl::string_view text, absl::string_view version);

// Gives one `machine` to files whose paths differ only in versions and dates, and whose facts
// agree. What one uploader sent from such machines also counts as one, whatever it is called,
// unless two names hold one benchmark on one side. Files without measurements are not allowed.
void NameMachines(std::vector<UploadedFile>& files);

// Drops a file that a machine sent twice for one side.
void DropRepeatedFiles(std::vector<UploadedFile>& files);

// Of a machine's reports of one class on one side, keeps the one that ResultsComparer would: that
// of the newest BenchmarkDotNet, and of those the last.
void KeepNewestReports(std::vector<UploadedFile>& files);

}  // namespace perflab::cli
