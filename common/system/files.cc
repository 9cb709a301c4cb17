#include "common/system/files.h"

#include <algorithm>
#include <fstream>
#include <random>

#include "common/status/status.h"
#include "common/system/links.h"
#include "common/system/os.h"

namespace perflab::system {
namespace {

namespace fs = std::filesystem;

std::string RandomSuffix() {
  thread_local std::mt19937_64 random(std::random_device{}() ^
                                      std::chrono::steady_clock::now().time_since_epoch().count());
  return absl::StrCat(absl::Hex(random() >> 24U, absl::kZeroPad10));
}

absl::Status TooLarge(const fs::path& path, uint64_t limit) {
  return BadInput(path.string(), ": larger than the limit of ", limit / kMiB, " MiB");
}

}  // namespace

absl::StatusOr<std::string> ReadFile(const fs::path& path, uint64_t limit) {
  const Descriptor file = Descriptor::Open(path, OpenMode::kRead);
  if (!file.valid() && errno == ENOENT) return NotFound(path.string(), ": no such file");
  if (!file.valid()) return BadInput(path.string(), ": ", ErrnoText());
  const uint64_t size = file.Size();
  if (size > limit) return TooLarge(path, limit);

  // Pipes report no size, so the buffer must be able to grow.
  std::string bytes(static_cast<size_t>(size) + 4096, '\0');
  size_t filled = 0;
  while (const int64_t count = file.Read(std::span(bytes).subspan(filled))) {
    if (count < 0) return BadInput(path.string(), ": ", ErrnoText());
    filled += static_cast<size_t>(count);
    if (filled > limit) return TooLarge(path, limit);
    if (filled == bytes.size()) bytes.resize(std::min<uint64_t>(2 * filled, limit + 1));
  }
  bytes.resize(filled);
  return bytes;
}

absl::Status ReadInChunks(const fs::path& path, size_t size,
                          const std::function<absl::Status(absl::string_view)>& take) {
  std::ifstream file(path, std::ios::binary);
  std::string piece(size, '\0');
  while (file.read(piece.data(), static_cast<std::streamsize>(size)).gcount() > 0) {
    RETURN_IF_ERROR(take({piece.data(), static_cast<size_t>(file.gcount())}));
  }
  return file.eof() ? absl::OkStatus() : Failure("cannot read ", path.string(), ": ", ErrnoText());
}

absl::Status WriteFile(const fs::path& path, absl::string_view bytes, Access access) {
  const fs::path staged = path.string() + ".new-" + RandomSuffix();
  Descriptor file = Descriptor::Open(staged, OpenMode::kNew, access);
  if (!file.valid()) return BadInput("cannot write ", path.string(), ": ", ErrnoText());
  const bool written = file.WriteAll(bytes) && file.Sync();
  if (written) file.Close();
  if (written && RenameDurably(staged, path)) return absl::OkStatus();
  const std::string cause = ErrnoText();
  std::error_code ignored;
  fs::remove(staged, ignored);
  return Failure("cannot write ", path.string(), ": ", cause);
}

absl::Status WriteUsersFile(const fs::path& path, absl::string_view bytes) {
  std::error_code ignored;
  if (!IsLink(path) && !fs::exists(path, ignored)) return WriteFile(path, bytes);
  const Descriptor file = Descriptor::Open(path, OpenMode::kOverwrite);
  if (file.valid() && file.WriteAll(bytes)) return absl::OkStatus();
  return BadInput("cannot write ", path.string(), ": ", ErrnoText());
}

absl::StatusOr<Descriptor> CreateLog(const fs::path& path) {
  Descriptor file = Descriptor::Open(path, OpenMode::kLog, Access::kOwnerOnly);
  if (!file.valid()) return Failure("cannot write ", path.string(), ": ", ErrnoText());
  return file;
}

absl::Status CheckWritable(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return BadInput(path.string(), " is a folder; name a file");
  const fs::path nearest = fs::exists(path, ignored) ? path : fs::absolute(path).parent_path();
  if (MayWrite(nearest)) return absl::OkStatus();
  return BadInput("cannot write ", path.string(), ": ", ErrnoText());
}

absl::Status MakeFolder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) return BadInput("cannot create the folder ", path.string(), ": ", error.message());
  return absl::OkStatus();
}

absl::Status RemoveTree(const fs::path& path) {
  const std::error_code error = RemoveWithoutFollowing(path);
  if (error) return Failure("cannot remove ", path.string(), ": ", error.message());
  return absl::OkStatus();
}

absl::StatusOr<TempFolder> TempFolder::Create(const fs::path& parent) {
  std::error_code error;
  const fs::path under = parent.empty() ? fs::temp_directory_path(error) : parent;
  if (error) return Failure("no temporary folder: ", error.message(), "; check TMPDIR");
  const fs::path name = under / ("perflab-" + RandomSuffix());
  if (!CreatePrivateFolder(name)) {
    return Failure("cannot create a folder in ", under.string(), ": ", ErrnoText());
  }
  return TempFolder(name);
}

TempFolder::~TempFolder() {
  if (!path_.empty()) RemoveTree(path_).IgnoreError();
}

}  // namespace perflab::system
