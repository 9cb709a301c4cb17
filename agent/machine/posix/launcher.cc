// launcher USER GROUP PROGRAM [ARGUMENT...]: runs and measures a command, then kills whatever it
// left. USER and GROUP are numbers, and 0 keeps the caller's.
// Uses the C library alone, to stay small.
#include "agent/machine/posix/launcher.h"

#include <dirent.h>
#include <fcntl.h>
#include <grp.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

#ifdef __linux__
#include <sys/prctl.h>
#else
extern char** environ;
#endif

namespace perflab::agent {
namespace {

constexpr int64_t kNanosecondsInSecond = 1'000'000'000;

#ifdef __linux__
constexpr clockid_t kClock = CLOCK_MONOTONIC;
constexpr int64_t kBytesInMemoryUnit = 1024;
bool AdoptOrphans() { return prctl(PR_SET_CHILD_SUBREAPER, 1) == 0; }
#else
// macOS rounds CLOCK_MONOTONIC to microseconds.
constexpr clockid_t kClock = CLOCK_UPTIME_RAW;
constexpr int64_t kBytesInMemoryUnit = 1;
bool AdoptOrphans() { return false; }
#endif

volatile std::sig_atomic_t told_to_stop = 0;

int64_t Now() {
  timespec now = {};
  clock_gettime(kClock, &now);
  return now.tv_sec * kNanosecondsInSecond + now.tv_nsec;
}

int64_t Nanoseconds(const timeval& time) {
  return time.tv_sec * kNanosecondsInSecond + int64_t{time.tv_usec} * 1000;
}

pid_t ParentOf(pid_t process) {
  std::array<char, 512> text = {};
  std::snprintf(text.data(), text.size(), "/proc/%d/stat", process);
  const int file = open(text.data(), O_RDONLY);
  if (file < 0) return 0;
  const ssize_t length = read(file, text.data(), text.size() - 1);
  close(file);
  if (length <= 0) return 0;
  text[length] = '\0';
  // The line is "PID (NAME) S PARENT ...", and NAME may hold brackets.
  const char* name_end = std::strrchr(text.data(), ')');
  return name_end == nullptr ? 0 : std::atoi(name_end + std::strlen(") S "));
}

int KillChildren() {
  DIR* processes = opendir("/proc");
  if (processes == nullptr) return 0;
  int killed = 0;
  while (const dirent* entry = readdir(processes)) {
    const pid_t process = std::atoi(entry->d_name);
    if (process > 0 && ParentOf(process) == getpid() && kill(process, SIGKILL) == 0) ++killed;
  }
  closedir(processes);
  return killed;
}

// Orphans become a subreaper's children, so killing generation after generation reaches them all.
void KillDescendants() {
  while (true) {
    const pid_t reaped = waitpid(-1, nullptr, WNOHANG);
    if (reaped > 0) continue;
    if (reaped < 0 || KillChildren() == 0) return;
    wait(nullptr);
  }
}

// True when `command` has exited. False at once if the lifeline closes or a signal says to stop.
bool AwaitExit(pid_t command, const sigset_t& unblocked, int64_t start, LaunchReport& report) {
  while (true) {
    fd_set lifeline;
    FD_ZERO(&lifeline);
    FD_SET(kLifelineDescriptor, &lifeline);
    const int ready = pselect(1, &lifeline, nullptr, nullptr, nullptr, &unblocked);
    report.wall_ns = Now() - start;
    if (ready > 0 || told_to_stop != 0) return false;
    rusage usage = {};
    for (pid_t ended = 0; (ended = wait4(-1, &report.wait_status, WNOHANG, &usage)) > 0;) {
      if (ended != command) continue;
      report.cpu_ns = Nanoseconds(usage.ru_utime) + Nanoseconds(usage.ru_stime);
      report.peak_memory_bytes = int64_t{usage.ru_maxrss} * kBytesInMemoryUnit;
      report.waits = usage.ru_nvcsw;
      return true;
    }
  }
}

int Launch(char** command) {
  LaunchReport report{.killed_all = AdoptOrphans() ? 1 : 0};
  fcntl(kReportDescriptor, F_SETFD, FD_CLOEXEC);
  sigset_t watched;
  sigset_t before;
  sigemptyset(&watched);
  struct sigaction action = {};
  action.sa_handler = [](int signal) {
    if (signal != SIGCHLD) told_to_stop = 1;
  };
  for (const int signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) {
    sigaddset(&watched, signal);
    sigaction(signal, &action, nullptr);
  }
  sigprocmask(SIG_BLOCK, &watched, &before);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &before);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);

  pid_t child = 0;
  const int64_t start = Now();
  report.spawn_error = posix_spawnp(&child, command[0], &actions, &attributes, command, environ);
  const bool abandoned = report.spawn_error == 0 && !AwaitExit(child, before, start, report);
  if (report.spawn_error == 0) kill(-child, SIGKILL);
  KillDescendants();
  rusage all = {};
  getrusage(RUSAGE_CHILDREN, &all);
  report.tree_cpu_ns = Nanoseconds(all.ru_utime) + Nanoseconds(all.ru_stime);
  return !abandoned && write(kReportDescriptor, &report, sizeof report) == sizeof report ? 0 : 1;
}

}  // namespace
}  // namespace perflab::agent

int main(int count, char** arguments) {
  if (count < 4) return 2;
  const auto user = static_cast<uid_t>(std::atol(arguments[1]));
  const auto group = static_cast<gid_t>(std::atol(arguments[2]));
  if (user != 0 && (setgroups(0, nullptr) != 0 || setgid(group) != 0 || setuid(user) != 0))
    return 2;
  return perflab::agent::Launch(arguments + 3);
}
