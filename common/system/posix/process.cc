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

#ifdef __APPLE__
extern char** environ;
#endif

namespace perflab::system {
namespace {

#ifdef __APPLE__
constexpr int kCloseOthers = POSIX_SPAWN_CLOEXEC_DEFAULT;
#else
constexpr int kCloseOthers = 0;
#endif

std::vector<std::string> EnvironmentOf(const SpawnOptions& spawn) {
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
#ifndef __APPLE__
  posix_spawn_file_actions_addclosefrom_np(actions, count);
#endif
  return copies;
}

}  // namespace

struct Process::Child {
  pid_t id = 0;
  std::optional<int> exit_status;
};

Process::Process(std::unique_ptr<Child> child) : child_(std::move(child)) {}
Process::Process(Process&& other) noexcept = default;

absl::StatusOr<Process> Process::Start(const SpawnOptions& spawn) {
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
  posix_spawnattr_setflags(&attributes, kCloseOthers | POSIX_SPAWN_SETPGROUP |
                                            POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  std::vector<std::string> arguments = spawn.arguments;
  std::vector<std::string> environment = EnvironmentOf(spawn);
  pid_t id = 0;
  const int error =
      posix_spawnp(&id, arguments.front().c_str(), &actions, &attributes,
                   NullTerminated(arguments).data(), NullTerminated(environment).data());
  if (error != 0) return Failure("cannot start ", arguments.front(), ": ", ErrnoText(error));
  return Process(std::make_unique<Child>(Child{.id = id}));
}

Process::~Process() {
  if (child_ == nullptr || child_->exit_status) return;
  kill(-child_->id, SIGKILL);
  Wait(absl::InfiniteDuration());
}

int Process::id() const { return child_->id; }

void Process::Signal(int signal) const {
  if (!child_->exit_status) kill(child_->id, signal);
}

std::optional<int> Process::Wait(absl::Duration timeout) {
  const absl::Time deadline = absl::Now() + timeout;
  absl::Duration pause = absl::Microseconds(100);
  while (!child_->exit_status) {
    int status = 0;
    if (waitpid(child_->id, &status, WNOHANG) == child_->id) {
      child_->exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    } else if (absl::Now() >= deadline) {
      break;
    } else {
      absl::SleepFor(pause);
      pause = std::min(pause * 1.3, absl::Milliseconds(20));
    }
  }
  return child_->exit_status;
}

absl::StatusOr<Pipe> Pipe::Open() {
  std::array<int, 2> ends = {};
  if (pipe(ends.data()) != 0) return Failure("cannot open a pipe: ", ErrnoText());
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  return Pipe{Descriptor(ends[0]), Descriptor(ends[1])};
}

}  // namespace perflab::system
