#include "common/system/links.h"

#include <windows.h>

namespace perflab::system {
namespace {

std::error_code LastErrorUnlessMissing() {
  const DWORD error = GetLastError();
  if (error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND) return {};
  return {static_cast<int>(error), std::system_category()};
}

}  // namespace

bool IsLink(const std::filesystem::path& path) {
  const DWORD attributes = GetFileAttributesW(path.c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES || (attributes & FILE_ATTRIBUTE_REPARSE_POINT) == 0)
    return false;
  // Files in OneDrive are reparse points too, but stand for no other name. In doubt it is a link.
  WIN32_FIND_DATAW found = {};
  HANDLE search = FindFirstFileW(path.c_str(), &found);
  if (search == INVALID_HANDLE_VALUE) return true;
  FindClose(search);
  const DWORD tag = found.dwReserved0;
  return tag == 0 || IsReparseTagNameSurrogate(tag) != 0;
}

std::error_code RemoveWithoutFollowing(const std::filesystem::path& path) {
  // Given a link, each of these calls of Windows acts on the link itself.
  const DWORD attributes = GetFileAttributesW(path.c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES) return LastErrorUnlessMissing();
  const bool is_folder = (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
  if (is_folder && !IsLink(path)) {
    std::error_code error;
    for (std::filesystem::directory_iterator at(path, error), end; !error && at != end;
         at.increment(error)) {
      if (const std::error_code inner = RemoveWithoutFollowing(at->path())) return inner;
    }
    if (error) return error;
  }
  if ((attributes & FILE_ATTRIBUTE_READONLY) != 0)
    SetFileAttributesW(path.c_str(), FILE_ATTRIBUTE_NORMAL);
  if (is_folder ? RemoveDirectoryW(path.c_str()) : DeleteFileW(path.c_str())) return {};
  return LastErrorUnlessMissing();
}

}  // namespace perflab::system
