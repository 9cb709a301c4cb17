#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <thread>

#include "absl/time/time.h"
#include "common/system/descriptor.h"

namespace perflab::http {

// Each connection holds one of a server's threads. This hangs up on clients that take long to say
// what they want, and soon if there are many, so that they cannot hold them all.
// Safe to share between threads.
class SlowClients {
 public:
  class Connection {
   public:
    explicit Connection(int socket);

    // Whether the server waits for a request's headers, or for a small body. At first it does.
    void SetWaitingForClient(bool waiting);
    bool HasHungUp() const;

   private:
    friend class SlowClients;

    // A copy, since the server closes its own, and the number may then be another's.
    const system::Descriptor socket_;
    std::atomic<int64_t> waiting_since_ms_ = 0;  // 0 while the server does not wait.
  };

  // With more than `tolerated` slow clients at once, each gets only a short wait.
  explicit SlowClients(size_t tolerated);

  // The connection is watched for as long as the caller keeps it.
  std::shared_ptr<Connection> Watch(int socket);

 private:
  void HangUpOnOverdue();

  const size_t tolerated_;
  std::mutex mutex_;
  std::list<std::weak_ptr<Connection>> connections_;
  std::jthread thread_;
};

}  // namespace perflab::http
