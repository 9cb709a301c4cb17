#pragma once

#include <map>
#include <mutex>
#include <string>

namespace perflab::controller {

// Something of which each project has its own, such as a lock, so that one project's slow work
// holds up no other. Safe to share between threads.
template <typename T>
class ByProject {
 public:
  // Lasts as long as this object.
  T& operator[](const std::string& project) {
    const std::lock_guard lock(mutex_);
    return items_[project];
  }

 private:
  std::mutex mutex_;
  std::map<std::string, T> items_;
};

}  // namespace perflab::controller
