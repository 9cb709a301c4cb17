#include "common/system/descriptor.h"

#include <fcntl.h>
#include <io.h>

#include <algorithm>

#include "common/system/windows/api.h"

namespace perflab::system {
namespace {

constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
constexpr size_t kMostAtOnce = size_t{1} << 30U;

HANDLE HandleOf(int descriptor) {
  return reinterpret_cast<HANDLE>(_get_osfhandle(descriptor));  // NOLINT(performance-no-int-to-ptr)
}

// The rights, and what to do about an existing or missing file.
std::pair<DWORD, DWORD> ModeOf(OpenMode mode) {
  switch (mode) {
    case OpenMode::kNew:
      return {GENERIC_WRITE, CREATE_NEW};
    case OpenMode::kOverwrite:
      return {GENERIC_WRITE, CREATE_ALWAYS};
    case OpenMode::kLog:
      return {GENERIC_READ | GENERIC_WRITE, CREATE_ALWAYS};
    case OpenMode::kLock:
      return {GENERIC_READ, OPEN_ALWAYS};
    case OpenMode::kRead:
      break;
  }
  return {GENERIC_READ, OPEN_EXISTING};
}

}  // namespace

Descriptor Descriptor::Open(const std::filesystem::path& path, OpenMode mode, Access access) {
  const auto [rights, disposition] = ModeOf(mode);
  // A lock is in a folder where anybody could put a link.
  const DWORD flags = mode == OpenMode::kLock ? FILE_FLAG_OPEN_REPARSE_POINT : 0;
  Security owner_only(Security::kPrivate);
  HANDLE file = CreateFileW(path.c_str(), rights, kShareAll,
                            access == Access::kEveryone ? nullptr : owner_only.attributes(),
                            disposition, FILE_ATTRIBUTE_NORMAL | flags, nullptr);
  if (file == INVALID_HANDLE_VALUE) {
    FailWithErrno();
    return {};
  }
  return Descriptor(_open_osfhandle(reinterpret_cast<intptr_t>(file), _O_BINARY | _O_NOINHERIT));
}

void Descriptor::Close() {
  if (valid()) _close(std::exchange(number_, -1));
}

bool Descriptor::WriteAll(absl::string_view bytes) const {
  while (!bytes.empty()) {
    const int written =
        _write(number_, bytes.data(), static_cast<unsigned>(std::min(bytes.size(), kMostAtOnce)));
    if (written < 0) return false;
    bytes.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

bool Descriptor::Sync() const { return _commit(number_) == 0; }

int64_t Descriptor::Read(std::span<char> into) const {
  return _read(number_, into.data(), static_cast<unsigned>(std::min(into.size(), kMostAtOnce)));
}

int64_t Descriptor::ReadAt(uint64_t offset, std::span<char> into) const {
  // Reading through this handle would move the place where a child writes.
  const Handle reader(ReOpenFile(HandleOf(number_), GENERIC_READ, kShareAll, 0));
  OVERLAPPED place = {};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32U);
  DWORD count = 0;
  if (::ReadFile(reader.get(), into.data(), static_cast<DWORD>(into.size()), &count, &place) ||
      GetLastError() == ERROR_HANDLE_EOF) {
    return count;
  }
  FailWithErrno();
  return -1;
}

uint64_t Descriptor::Size() const {
  LARGE_INTEGER size = {};
  return GetFileSizeEx(HandleOf(number_), &size) ? static_cast<uint64_t>(size.QuadPart) : 0;
}

bool Descriptor::TryLock(bool shared) const {
  OVERLAPPED start = {};
  if (LockFileEx(HandleOf(number_),
                 LOCKFILE_FAIL_IMMEDIATELY | (shared ? 0 : LOCKFILE_EXCLUSIVE_LOCK), 0, 1, 0,
                 &start)) {
    return true;
  }
  if (GetLastError() != ERROR_LOCK_VIOLATION) return FailWithErrno();
  errno = EWOULDBLOCK;
  return false;
}

void Descriptor::Unlock() const { UnlockFile(HandleOf(number_), 0, 0, 1, 0); }

}  // namespace perflab::system
