// Reads a folder or archive of .NET runs, such as those of dotnet/performance's monthly script.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/result_files/dotnet_upload_pairing.h"
#include "cli/result_files/folder_pairing.h"

namespace perflab::cli {

// True if the entries' names alone would pair .NET runs wrongly or not at all: the names hold the
// time of each run, or one version's entry holds the runs of several machines.
bool NeedsPairingByMachine(const std::filesystem::path& folder,
                           const std::vector<PairedEntry>& entries,
                           const std::vector<std::string>& texts);

struct UploadQuery {
  std::vector<std::string> versions;  // One for each side, as NamesVersion takes them.
  std::string format;
  bool newest_only = false;  // Else a machine's repeated runs are all kept.
};

// The files of those versions, with their sides and machines, and prints the warnings. Uploads are
// unpacked one at a time, so the limits of a read hold for each. Some machine has two sides.
absl::StatusOr<std::vector<UploadedFile>> ReadUploads(const std::filesystem::path& input,
                                                      const UploadQuery& query);

}  // namespace perflab::cli
