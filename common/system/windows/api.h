// What every caller of the Windows API needs.
#pragma once

#include <windows.h>

#include <filesystem>
#include <memory>
#include <string>

#include "absl/time/time.h"

namespace perflab::system {

struct HandleCloser {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, HandleCloser>;

std::wstring Wide(const std::string& utf8);
std::string Narrow(const std::wstring& wide);

std::string WindowsErrorText(DWORD error = GetLastError());

// Sets errno from the last error, and gives false.
bool FailWithErrno();

DWORD Milliseconds(absl::Duration duration);

// Windows counts time in ticks of 100 ns.
inline absl::Duration DurationOf(int64_t ticks) { return absl::Nanoseconds(100) * ticks; }
inline absl::Duration DurationOf(FILETIME time) {
  return DurationOf(
      static_cast<int64_t>(uint64_t{time.dwHighDateTime} << 32U | time.dwLowDateTime));
}

// Who may use a new file or folder, in Windows' security descriptor language.
class Security {
 public:
  // The owner, the system and administrators.
  static constexpr const wchar_t* kPrivate = L"D:P(A;OICI;FA;;;OW)(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)";

  explicit Security(const wchar_t* described);
  Security(const Security&) = delete;
  ~Security() { LocalFree(attributes_.lpSecurityDescriptor); }

  SECURITY_ATTRIBUTES* attributes() { return &attributes_; }

 private:
  SECURITY_ATTRIBUTES attributes_ = {.nLength = sizeof(SECURITY_ATTRIBUTES)};
};

}  // namespace perflab::system
