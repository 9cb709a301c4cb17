#include "common/system/files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "common/status/status.h"
#include "common/system/descriptor.h"

namespace perflab::system {
namespace {

namespace fs = std::filesystem;

mode_t ModeOf(Access access) {
  if (access == Access::kEveryone) return 0644;
  return access == Access::kOwnerOnly ? 0600 : 0700;
}

absl::Status TooLarge(const fs::path& path, uint64_t limit) {
  return BadInput(path.string(), ": larger than the limit of ", limit / kMiB, " MiB");
}

void MakeFoldersWritable(const fs::path& root) {
  std::error_code ignored;
  fs::permissions(root, fs::perms::owner_all, fs::perm_options::add, ignored);
  for (const auto& entry : fs::directory_iterator(root, ignored)) {
    if (!entry.is_symlink(ignored) && entry.is_directory(ignored)) MakeFoldersWritable(entry);
  }
}

}  // namespace

absl::StatusOr<std::string> ReadFile(const fs::path& path, uint64_t limit) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.valid() && errno == ENOENT) return NotFound(path.string(), ": no such file");
  struct stat info = {};
  if (!file.valid() || fstat(file.get(), &info) != 0) {
    return BadInput(path.string(), ": ", ErrnoText());
  }
  if (static_cast<uint64_t>(info.st_size) > limit) return TooLarge(path, limit);

  // Pipes report no size, so the buffer must be able to grow.
  std::string bytes(static_cast<size_t>(info.st_size) + 4096, '\0');
  size_t filled = 0;
  while (true) {
    const ssize_t count = read(file.get(), bytes.data() + filled, bytes.size() - filled);
    if (count == 0) break;
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return BadInput(path.string(), ": ", ErrnoText());
    filled += static_cast<size_t>(count);
    if (filled > limit) return TooLarge(path, limit);
    if (filled == bytes.size()) bytes.resize(std::min<uint64_t>(2 * filled, limit + 1));
  }
  bytes.resize(filled);
  return bytes;
}

absl::Status ReadInPieces(const fs::path& path, size_t size,
                          const std::function<absl::Status(absl::string_view)>& take) {
  std::ifstream file(path, std::ios::binary);
  std::string piece(size, '\0');
  while (file.read(piece.data(), static_cast<std::streamsize>(size)).gcount() > 0) {
    RETURN_IF_ERROR(take({piece.data(), static_cast<size_t>(file.gcount())}));
  }
  return file.eof() ? absl::OkStatus() : Failure("cannot read ", path.string(), ": ", ErrnoText());
}

absl::Status WriteFile(const fs::path& path, absl::string_view bytes, Access access) {
  std::string staged = path.string() + ".XXXXXX";
  Descriptor file(mkostemp(staged.data(), O_CLOEXEC));
  if (!file.valid()) return BadInput("cannot write ", path.string(), ": ", ErrnoText());
  const bool written =
      fchmod(file.get(), ModeOf(access)) == 0 && file.WriteAll(bytes) && fsync(file.get()) == 0;
  if (!written || rename(staged.c_str(), path.c_str()) != 0) {
    const std::string cause = ErrnoText();
    unlink(staged.c_str());
    return Failure("cannot write ", path.string(), ": ", cause);
  }
  const Descriptor folder(open(fs::absolute(path).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  if (folder.valid()) fsync(folder.get());
  return absl::OkStatus();
}

absl::Status WriteUsersFile(const fs::path& path, absl::string_view bytes) {
  std::error_code ignored;
  if (!fs::exists(fs::symlink_status(path, ignored))) return WriteFile(path, bytes);
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (file.valid() && file.WriteAll(bytes)) return absl::OkStatus();
  return BadInput("cannot write ", path.string(), ": ", ErrnoText());
}

absl::Status CheckWritable(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return BadInput(path.string(), " is a folder; name a file");
  const fs::path nearest = fs::exists(path, ignored) ? path : fs::absolute(path).parent_path();
  if (access(nearest.c_str(), W_OK) == 0) return absl::OkStatus();
  return BadInput("cannot write ", path.string(), ": ", ErrnoText());
}

absl::Status MakeFolder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) return BadInput("cannot create the folder ", path.string(), ": ", error.message());
  return absl::OkStatus();
}

absl::Status RemoveTree(const fs::path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (error) {
    MakeFoldersWritable(path);
    fs::remove_all(path, error);
  }
  if (error) return Failure("cannot remove ", path.string(), ": ", error.message());
  return absl::OkStatus();
}

absl::StatusOr<TempFolder> TempFolder::Create(const fs::path& parent) {
  std::error_code error;
  const fs::path under = parent.empty() ? fs::temp_directory_path(error) : parent;
  if (error) return Failure("no temporary folder: ", error.message(), "; check TMPDIR");
  std::string name = (under / "perflab-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) {
    return Failure("cannot create a folder in ", under.string(), ": ", ErrnoText());
  }
  return TempFolder(name);
}

TempFolder::~TempFolder() {
  if (!path_.empty()) RemoveTree(path_).IgnoreError();
}

}  // namespace perflab::system
