// Whole-file reads and writes, with errors that name the file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "common/system/descriptor.h"

namespace perflab::system {

constexpr uint64_t kMiB = uint64_t{1} << 20U;

// Reads a file or pipe. NotFound if it is missing; InvalidArgument if it is unreadable or holds
// more than `limit` bytes.
absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path, uint64_t limit);

// Hands a file of any size to `take`, in pieces of at most `size` bytes, until that fails.
absl::Status ReadInChunks(const std::filesystem::path& path, size_t size,
                          const std::function<absl::Status(absl::string_view)>& take);

// Replaces `path` durably and in one step: readers see the old file or the whole new one.
absl::Status WriteFile(const std::filesystem::path& path, absl::string_view bytes,
                       Access access = Access::kEveryone);

// Writes to a path that the user named. A new file appears whole or not at all. Whatever is there
// already is written through, as by the shell's >, so a link, pipe or device stays what it is.
absl::Status WriteUsersFile(const std::filesystem::path& path, absl::string_view bytes);

// Creates or empties a private file, to append to and read back.
absl::StatusOr<Descriptor> CreateLog(const std::filesystem::path& path);

// Fails if WriteUsersFile would not be allowed to write there. Changes nothing.
absl::Status CheckWritable(const std::filesystem::path& path);

// Creates a folder and its parents, unless it exists.
absl::Status MakeFolder(const std::filesystem::path& path);

// Removes a file or tree if it exists, read-only folders included.
absl::Status RemoveTree(const std::filesystem::path& path);

// A new private folder that is removed with this object.
class TempFolder {
 public:
  // Under `parent`, or the system's temporary folder if that is empty.
  static absl::StatusOr<TempFolder> Create(const std::filesystem::path& parent = {});

  TempFolder(TempFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  TempFolder& operator=(TempFolder&&) = delete;
  ~TempFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  explicit TempFolder(std::filesystem::path path) : path_(std::move(path)) {}

  std::filesystem::path path_;
};

}  // namespace perflab::system
