#include "common/system/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "absl/cleanup/cleanup.h"
#include "absl/time/clock.h"
#include "common/status/status.h"
#include "common/system/files.h"

namespace perflab::system {
namespace {

constexpr uint64_t kMostCaptured = 512 * kMiB;

std::vector<std::string> EnvironmentOf(const Spawn& spawn) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const absl::string_view text = *entry;
    if (!spawn.environment.contains(std::string(text.substr(0, text.find('='))))) {
      entries.emplace_back(text);
    }
  }
  for (const auto& [name, value] : spawn.environment) {
    if (value) entries.push_back(absl::StrCat(name, "=", *value));
  }
  return entries;
}

std::vector<char*> NullTerminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& string : strings) pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

// The returned copies must stay open until the child has started.
std::vector<Descriptor> PassDescriptors(const std::vector<int>& descriptors,
                                        posix_spawn_file_actions_t* actions) {
  const int count = static_cast<int>(descriptors.size());
  std::vector<Descriptor> copies;
  for (int target = 0; target < count; ++target) {
    if (descriptors[target] < 0) {
      posix_spawn_file_actions_addopen(actions, target, "/dev/null", O_RDWR, 0);
    } else {
      // Copied out of the way first, or an earlier target could replace a later source.
      copies.emplace_back(fcntl(descriptors[target], F_DUPFD_CLOEXEC, count));
      posix_spawn_file_actions_adddup2(actions, copies.back().get(), target);
    }
  }
  posix_spawn_file_actions_addclosefrom_np(actions, count);
  return copies;
}

}  // namespace

absl::StatusOr<Process> Process::Start(const Spawn& spawn) {
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_init(&actions);
  posix_spawnattr_init(&attributes);
  const absl::Cleanup destroy = [&] {
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
  };

  const std::vector<Descriptor> copies = PassDescriptors(spawn.descriptors, &actions);
  if (!spawn.directory.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, spawn.directory.c_str());
  }
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  std::vector<std::string> arguments = spawn.arguments;
  std::vector<std::string> environment = EnvironmentOf(spawn);
  pid_t id = 0;
  const int error =
      posix_spawnp(&id, arguments.front().c_str(), &actions, &attributes,
                   NullTerminated(arguments).data(), NullTerminated(environment).data());
  if (error != 0) return Failure("cannot start ", arguments.front(), ": ", ErrnoText(error));
  return Process(id);
}

Process::~Process() {
  if (id_ == 0 || exit_status_) return;
  kill(-id_, SIGKILL);
  Wait(absl::InfiniteDuration());
}

void Process::Signal(int signal) const {
  if (!exit_status_) kill(id_, signal);
}

std::optional<int> Process::Wait(absl::Duration timeout) {
  const absl::Time deadline = absl::Now() + timeout;
  absl::Duration pause = absl::Microseconds(100);
  while (!exit_status_) {
    int status = 0;
    if (waitpid(id_, &status, WNOHANG) == id_) {
      exit_status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    } else if (absl::Now() >= deadline) {
      break;
    } else {
      absl::SleepFor(pause);
      pause = std::min(pause * 1.3, absl::Milliseconds(20));
    }
  }
  return exit_status_;
}

absl::StatusOr<Pipe> Pipe::Open() {
  std::array<int, 2> ends = {};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return Failure("cannot open a pipe: ", ErrnoText());
  return Pipe{Descriptor(ends[0]), Descriptor(ends[1])};
}

absl::StatusOr<Descriptor> CreateFile(const std::filesystem::path& path) {
  Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600));
  if (!file.valid()) return Failure("cannot write ", path.string(), ": ", ErrnoText());
  return file;
}

absl::StatusOr<Captured> Capture(Spawn spawn, absl::Duration timeout,
                                 const std::filesystem::path& input) {
  ASSIGN_OR_RETURN(const TempFolder folder, TempFolder::Create());
  const Descriptor in(open(input.empty() ? "/dev/null" : input.c_str(), O_RDONLY | O_CLOEXEC));
  if (!in.valid()) return Failure("cannot read ", input.string(), ": ", ErrnoText());
  ASSIGN_OR_RETURN(const Descriptor out, CreateFile(folder.path() / "out"));
  ASSIGN_OR_RETURN(const Descriptor err, CreateFile(folder.path() / "err"));
  spawn.descriptors = {in.get(), out.get(), err.get()};

  ASSIGN_OR_RETURN(Process process, Process::Start(spawn));
  const std::optional<int> exit_status = process.Wait(timeout);
  if (!exit_status) {
    return Failure(spawn.arguments.front(), " took longer than ", absl::FormatDuration(timeout));
  }
  Captured captured{.exit_status = *exit_status};
  ASSIGN_OR_RETURN(captured.out, ReadFile(folder.path() / "out", kMostCaptured));
  ASSIGN_OR_RETURN(captured.err, ReadFile(folder.path() / "err", kMostCaptured));
  return captured;
}

std::filesystem::path OwnExecutable() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

std::string HostName() {
  std::array<char, 256> name = {};
  return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "localhost";
}

}  // namespace perflab::system
