#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>

#include "agent/load_channel.h"
#include "perflab/v1/agent.pb.h"

namespace perflab::agent {

// What the controller wants done: the stream puts it in, and the worker takes it out.
// Safe to share between threads.
class Inbox {
 public:
  // Ignores a stage that it has had already. A stage of another lease ends the present one.
  void Offer(v1::Stage stage);

  // Makes Take return, so that the worker finds the order in `loads`.
  void Offer(v1::LoadOrder order);

  void Release(const v1::Lease& lease);

  LoadChannel& loads() { return loads_; }

  // Ends the present lease, and makes Take return nothing from now on.
  void Close();

  // Waits for a stage, for `timeout` at most.
  std::optional<v1::Stage> Take(std::chrono::milliseconds timeout = std::chrono::seconds(1));

  bool closed() const;

  // True if Take would not wait.
  bool HasStage() const;

  bool Holds(const v1::Lease& lease) const;

  // Fills in what the agent is working on.
  void AddLeaseTo(v1::Hello& hello) const;

 private:
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<v1::Lease> lease_;
  uint32_t last_stage_ = 0;
  std::optional<v1::Stage> next_stage_;
  bool closed_ = false;
  bool has_order_ = false;
  LoadChannel loads_;
};

}  // namespace perflab::agent
