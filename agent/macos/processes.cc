#include <libproc.h>
#include <sys/sysctl.h>

#include <array>

#include "absl/strings/match.h"
#include "agent/platform.h"
#include "agent/posix/parts.h"

namespace perflab::agent {

std::vector<int> ProcessesWith(const std::string& variable) {
  // With room for those that start meanwhile.
  std::vector<int> ids(2 * static_cast<size_t>(std::max(proc_listallpids(nullptr, 0), 0)));
  ids.resize(std::max(proc_listallpids(ids.data(), static_cast<int>(ids.size() * sizeof(int))), 0));
  std::string words(ARG_MAX, '\0');
  std::erase_if(ids, [&](int id) {
    std::array name = {CTL_KERN, KERN_PROCARGS2, id};
    size_t size = words.size();
    return sysctl(name.data(), name.size(), words.data(), &size, nullptr, 0) != 0 ||
           !absl::StrContains({words.data(), size}, '\0' + variable + '\0');
  });
  return ids;
}

std::shared_ptr<void> StayAwake() { return Hold({"caffeinate", "-i", "-s", "cat"}); }

int CurrentProcessor() { return 0; }

absl::StatusOr<std::vector<int>> PinThread(const std::vector<int>& /*cpus*/) {
  return BadInput("macOS cannot keep a process on chosen processors");
}

}  // namespace perflab::agent
