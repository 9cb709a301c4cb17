#pragma once

#include <map>
#include <string>

#include "absl/time/clock.h"

namespace perflab::analyzer {

// Remembers when each piece of work may next be done. For one thread.
class Retries {
 public:
  bool IsDue(const std::string& work) const {
    return !due_.contains(work) || due_.at(work) <= absl::Now();
  }
  void Postpone(const std::string& work, absl::Duration time) { due_[work] = absl::Now() + time; }

 private:
  std::map<std::string, absl::Time> due_;
};

}  // namespace perflab::analyzer
