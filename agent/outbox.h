#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <string>

#include "agent/spool.h"

namespace perflab::agent {

// Reports that the controller has yet to acknowledge. They go to the spool only when it is away or
// slow, so that the disk stays quiet between launches. Safe to share between threads.
class Outbox {
 public:
  // `spool` must outlive the outbox.
  explicit Outbox(Spool& spool) : spool_(spool) {}

  // Takes up what an earlier agent left. Must be called first.
  absl::Status Recover();

  // Gives the report the next sequence number of its lease.
  void Push(v1::Report report, std::string collected = "");

  // A new stream starts again from the oldest report.
  void SetConnected(bool connected);
  bool connected() const;

  // The next report for this stream. Null if there is none within `timeout` or the stream ends.
  std::shared_ptr<const v1::SpoolEntry> NextToSend(std::chrono::milliseconds timeout);

  void Acknowledge(const v1::Ack& ack);

  // Waits until all is acknowledged, unless there is no stream, and spools whatever is not.
  void Drain(std::chrono::milliseconds timeout);

  size_t bytes() const;

 private:
  struct Pending {
    uint64_t number = 0;
    std::shared_ptr<const v1::SpoolEntry> entry;
  };

  // Both need `mutex_`.
  void Append(uint64_t number, v1::SpoolEntry entry);
  void SpoolAll();

  Spool& spool_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Pending> pending_;
  size_t sent_ = 0;     // How many of the first are sent on this stream.
  size_t spooled_ = 0;  // How many of the first are in the spool.
  size_t bytes_ = 0;
  bool connected_ = false;
  uint64_t last_number_ = 0;  // In the spool.
  v1::Lease numbered_lease_;  // The one that `last_sequence_` counts for.
  uint64_t last_sequence_ = 0;
};

}  // namespace perflab::agent
