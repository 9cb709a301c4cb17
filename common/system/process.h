// Child processes.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "common/system/descriptor.h"

namespace perflab::system {

struct SpawnOptions {
  std::vector<std::string> arguments;  // The first is looked up in PATH.
  std::filesystem::path directory;     // Empty for the current one.
  // Changes to this process's environment. A name without a value is removed.
  std::map<std::string, std::optional<std::string>> environment;
  // Become the child's descriptors 0, 1, 2 and so on; -1 is the null device. It gets no others.
  std::vector<int> descriptors = {-1, -1, -1};
};

// A child in a process group or job object of its own. Destroying it kills the group, unless the
// child has been waited for. Not for sharing between threads.
class Process {
 public:
  static absl::StatusOr<Process> Start(const SpawnOptions& spawn);

  Process(Process&& other) noexcept;
  Process& operator=(Process&&) = delete;
  ~Process();

  int id() const;

  // Does nothing once the child has been waited for. On Windows every signal ends it.
  void Signal(int signal) const;

  // The exit status, or 128 plus the signal that ended it. Empty if it still runs after `timeout`.
  std::optional<int> Wait(absl::Duration timeout);

 private:
  struct Child;

  explicit Process(std::unique_ptr<Child> child);

  std::unique_ptr<Child> child_;
};

struct Pipe {
  static absl::StatusOr<Pipe> Open();

  Descriptor read;
  Descriptor write;
};

struct Captured {
  int exit_status = 0;
  std::string out;
  std::string err;
};

// Runs a child to its end with the file `input` (if not empty) as its standard input.
// Cancelled soon after `give_up`, if there is one, says so.
absl::StatusOr<Captured> Capture(SpawnOptions spawn, absl::Duration timeout,
                                 const std::filesystem::path& input = {},
                                 const std::function<bool()>& give_up = nullptr);

}  // namespace perflab::system
