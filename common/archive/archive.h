// Tar, zip and gzip, through libarchive.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace perflab::archive {

constexpr uint64_t kMaxMembers = 2'000'000;

// The most that is decompressed without being kept in memory.
constexpr uint64_t kMaxStreamedBytes = uint64_t{16} << 30U;

struct File {
  std::string path;  // With forward slashes.
  std::string bytes;
  int64_t modified = 0;  // In seconds since 1970, or 0 if that is not known.
};

// True if `bytes` are a tar, zip or gzip file.
bool IsArchive(absl::string_view bytes);

// The regular files in `archive`, in memory and one level deep. A member's path is the archive's,
// a slash, and its own; a lone gzipped file keeps the archive's path without ".gz".
// Stops with an error as soon as the members pass `limit` bytes in all.
absl::StatusOr<std::vector<File>> Unpack(const File& archive, uint64_t limit);

// Like Unpack, but for the members whose own path is `wanted`. The others may be far larger.
absl::StatusOr<std::vector<File>> UnpackMatching(const File& archive, uint64_t limit,
                                                 bool (*wanted)(absl::string_view path));

// The regular files under `folder` as a tar file of at most `limit` bytes. Links are left out.
absl::StatusOr<std::string> PackFolder(const std::filesystem::path& folder, uint64_t limit);

// Unpacks a source tree, with its modes and symbolic links, into the existing folder `into`.
// Refuses any member that would be written outside it.
absl::Status ExtractTree(const std::filesystem::path& archive, const std::filesystem::path& into);

}  // namespace perflab::archive
