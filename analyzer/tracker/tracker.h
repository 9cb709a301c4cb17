// The leading analyzer's background work, and the lease that makes it the leader.
#pragma once

#include <map>
#include <memory>
#include <thread>

#include "analyzer/controller_client/history_reader.h"

namespace perflab::analyzer {

// What an analyzer does on its own while it leads, until this object is destroyed. Each project's
// detection, investigations and outlets have a worker each, so that none waits for another.
class Tracker {
 public:
  // `lab_key` is the same for all of a lab's analyzers, and unknown outside the lab.
  Tracker(HistoryReader& history_reader, std::string lab_key);
  ~Tracker();

 private:
  class Project;

  // Asks for the lead again and again, and keeps the workers going while it has it.
  void Run(const std::stop_token& stop);
  // Wakes the workers of the projects that have changed since `seen`, and moves that on.
  absl::Status WakeChanged(v1::Cursor& seen);

  HistoryReader& history_reader_;
  const ControllerClient& controller_;
  const std::string lab_key_;
  std::map<std::string, std::unique_ptr<Project>> projects_;
  std::jthread thread_;
};

}  // namespace perflab::analyzer
