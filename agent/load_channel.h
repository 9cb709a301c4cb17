#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>

#include "absl/status/statusor.h"
#include "perflab/v1/agent.pb.h"

namespace perflab::agent {

// Carries requests for load, and their results, between a server's agent and its load machine, by
// way of the controller. The stream uses one side and the worker the other. Nothing here outlasts a
// stream. Safe to share between threads.
class LoadChannel {
 public:
  using Send = std::function<void(const v1::AgentMessage&)>;

  // For the stream. `send` is not called after Close has returned.
  void Open(Send send);
  void Close();
  void Deliver(v1::LoadOrder order);
  void Deliver(v1::LoadResult result);
  void Release(const v1::Lease& lease);

  // For a server's worker. Waits for the result; empty if `give_up` returned true first. Fails if
  // the stream is lost.
  absl::StatusOr<std::optional<v1::LoadResult>> RequestLoad(v1::LoadRequest request,
                                                            const std::function<bool()>& give_up);

  // For a load machine's worker. An order stands until it is released or another one comes.
  std::optional<v1::LoadOrder> TakeOrder();
  bool IsCurrentOrder(const v1::LoadRequest& request) const;
  void SendResult(v1::LoadResult result);

  // True from a job's first order until its release.
  bool IsReserved() const;

 private:
  void SendIfOpen(const v1::AgentMessage& message);

  std::mutex send_mutex_;  // Held through a write, which may wait for the network.
  Send send_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  bool is_open_ = false;
  uint64_t streams_opened_ = 0;
  uint64_t last_request_number_ = 0;
  std::optional<v1::LoadResult> result_;
  std::optional<v1::LoadOrder> next_order_;
  std::optional<v1::LoadRequest> current_order_;
};

}  // namespace perflab::agent
