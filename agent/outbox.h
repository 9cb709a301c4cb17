#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <string>

#include "perflab/v1/agent.pb.h"

namespace perflab::agent {

// Reports that the controller has yet to acknowledge. Safe to share between threads.
class Outbox {
 public:
  struct Entry {
    v1::Report report;
    std::string collected;
  };

  // Gives the report the next sequence number of its lease.
  void Push(v1::Report report, std::string collected = "");

  // A new stream starts again from the oldest report.
  void SetConnected(bool connected);
  bool connected() const;

  // The next report for this stream. Null if there is none within `timeout` or the stream ends.
  std::shared_ptr<const Entry> NextToSend(std::chrono::milliseconds timeout);

  void Acknowledge(const v1::Ack& ack);

  // Waits until all is acknowledged, unless there is no stream.
  void Drain(std::chrono::milliseconds timeout);

  size_t bytes() const;

 private:
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::shared_ptr<const Entry>> entries_;
  size_t sent_ = 0;
  size_t bytes_ = 0;
  bool connected_ = false;
  v1::Lease numbered_lease_;
  uint64_t last_sequence_ = 0;
};

}  // namespace perflab::agent
