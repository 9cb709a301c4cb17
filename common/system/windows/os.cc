#include "common/system/os.h"

#include <fcntl.h>
#include <io.h>
#include <shlobj.h>

#include <array>
#include <cstdio>

#include "common/system/environment.h"
#include "common/system/windows/api.h"

namespace perflab::system {
namespace {

constexpr DWORD kLongestPath = 32'768;

HANDLE StandardHandle(Stream stream) {
  if (stream == Stream::kInput) return GetStdHandle(STD_INPUT_HANDLE);
  return GetStdHandle(stream == Stream::kOutput ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
}

}  // namespace

bool RenameDurably(const std::filesystem::path& from, const std::filesystem::path& to) {
  return MoveFileExW(from.c_str(), to.c_str(),
                     MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH) ||
         FailWithErrno();
}

bool CreatePrivateFolder(const std::filesystem::path& path) {
  return CreateDirectoryW(path.c_str(), Security(Security::kPrivate).attributes()) ||
         FailWithErrno();
}

bool MayWrite(const std::filesystem::path& path) { return _waccess(path.c_str(), W_OK) == 0; }

std::filesystem::path HomeFolder() { return Wide(Environment("USERPROFILE")); }

// Not from the environment, since a service's may differ from a person's.
std::filesystem::path SharedFolder() {
  std::array<wchar_t, MAX_PATH> path = {};
  SHGetFolderPathW(nullptr, CSIDL_COMMON_APPDATA, nullptr, SHGFP_TYPE_CURRENT, path.data());
  return path.data();
}

std::filesystem::path OwnExecutable() {
  std::wstring path(kLongestPath, L'\0');
  path.resize(GetModuleFileNameW(nullptr, path.data(), kLongestPath));
  return path;
}

std::string HostName() {
  std::array<wchar_t, 256> name = {};
  auto size = static_cast<DWORD>(name.size());
  return GetComputerNameExW(ComputerNameDnsHostname, name.data(), &size) ? Narrow(name.data())
                                                                         : "localhost";
}

bool IsTerminal(Stream stream) {
  DWORD mode = 0;
  return GetConsoleMode(StandardHandle(stream), &mode) &&
         (stream == Stream::kInput ||
          SetConsoleMode(StandardHandle(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING));
}

size_t TerminalRows() {
  CONSOLE_SCREEN_BUFFER_INFO screen = {};
  if (!GetConsoleScreenBufferInfo(StandardHandle(Stream::kError), &screen)) return 0;
  return screen.srWindow.Bottom - screen.srWindow.Top + 1;
}

void PrepareStreams() {
  SetConsoleOutputCP(CP_UTF8);
  _setmode(_fileno(stdout), _O_BINARY);
}

// The program's manifest makes UTF-8 the code page of the whole process.
std::shared_ptr<void> UseUtf8Locale() { return nullptr; }

}  // namespace perflab::system
