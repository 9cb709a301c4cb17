#include "common/system/os.h"

#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <clocale>
#include <cstdio>

#include "common/system/descriptor.h"
#include "common/system/environment.h"

#ifdef __APPLE__
#include <libproc.h>
#include <xlocale.h>
#endif

namespace perflab::system {

bool RenameDurably(const std::filesystem::path& from, const std::filesystem::path& to) {
  if (std::rename(from.c_str(), to.c_str()) != 0) return false;
  Descriptor::Open(std::filesystem::absolute(to).parent_path(), OpenMode::kRead).Sync();
  return true;
}

bool CreatePrivateFolder(const std::filesystem::path& path) {
  return mkdir(path.c_str(), 0700) == 0;
}

bool MayWrite(const std::filesystem::path& path) { return access(path.c_str(), W_OK) == 0; }

std::filesystem::path HomeFolder() { return Environment("HOME"); }

std::filesystem::path SharedFolder() { return "/tmp"; }

std::filesystem::path OwnExecutable() {
#ifdef __APPLE__
  std::array<char, PROC_PIDPATHINFO_MAXSIZE> path = {};
  proc_pidpath(getpid(), path.data(), path.size());
  return path.data();
#else
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored);
#endif
}

std::string HostName() {
  std::array<char, 256> name = {};
  return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "localhost";
}

bool IsTerminal(Stream stream) {
  return isatty(static_cast<int>(stream)) == 1 && Environment("TERM") != "dumb";
}

size_t TerminalRows() {
  winsize size = {};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_row : 0;
}

void PrepareStreams() {}

std::shared_ptr<void> UseUtf8Locale() {
#ifdef __APPLE__
  constexpr const char* kName = "UTF-8";
#else
  constexpr const char* kName = "C.UTF-8";
#endif
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, kName, nullptr);
  return {uselocale(utf8), uselocale};
}

}  // namespace perflab::system
