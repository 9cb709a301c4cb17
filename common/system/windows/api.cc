#include "common/system/windows/api.h"

#include <sddl.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"

namespace perflab::system {

std::wstring Wide(const std::string& utf8) {
  const int size = static_cast<int>(utf8.size());
  std::wstring wide(size, L'\0');
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, utf8.data(), size, wide.data(), size));
  return wide;
}

std::string Narrow(const std::wstring& wide) {
  const int size = static_cast<int>(wide.size());
  std::string utf8(3 * wide.size(), '\0');
  utf8.resize(
      WideCharToMultiByte(CP_UTF8, 0, wide.data(), size, utf8.data(), 3 * size, nullptr, nullptr));
  return utf8;
}

std::string WindowsErrorText(DWORD error) {
  const std::string text = std::system_category().message(static_cast<int>(error));
  return std::string(absl::StripSuffix(absl::StripAsciiWhitespace(text), "."));
}

bool FailWithErrno() {
  const std::error_condition condition =
      std::system_category().default_error_condition(static_cast<int>(GetLastError()));
  errno = condition.category() == std::generic_category() ? condition.value() : EIO;
  return false;
}

DWORD Milliseconds(absl::Duration duration) {
  return static_cast<DWORD>(std::clamp<int64_t>(absl::ToInt64Milliseconds(duration), 0, INFINITE));
}

Security::Security(const wchar_t* described) {
  if (!ConvertStringSecurityDescriptorToSecurityDescriptorW(
          described, SDDL_REVISION_1, &attributes_.lpSecurityDescriptor, nullptr)) {
    throw std::system_error(static_cast<int>(GetLastError()), std::system_category());
  }
}

}  // namespace perflab::system
