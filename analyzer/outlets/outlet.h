// A way by which one project speaks to the outside. To add one, implement this and list it in
// tracker/tracker.cc.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "perflab/v1/outbox.pb.h"
#include "perflab/v1/tracking.pb.h"

namespace perflab::analyzer {

// A project as of one pass over its outbox.
struct Outside {
  const v1::Settings& settings() const { return tracked.config().settings(); }

  v1::Tracked tracked;
  v1::Outlets secrets;
};

// What came of sending a message.
struct Sent {
  absl::Status status;
  absl::Duration retry_after;  // If the other side has said.
};

// For one thread.
class Outlet {
 public:
  // Once it returns, the messages outlast a crash.
  using Enqueue = std::function<absl::Status(std::vector<v1::OutboxMessage>)>;

  virtual ~Outlet() = default;

  virtual std::string name() const = 0;
  virtual bool IsSetUp(const v1::Settings& settings) const = 0;
  // If so, a message that fails holds up the later ones.
  virtual bool KeepsOrder() const = 0;

  // Enqueues whatever there is to say, and gives when to ask again if nothing changes.
  virtual absl::StatusOr<absl::Time> Collect(const Outside& project, const Enqueue& enqueue) = 0;

  // After a crash, a message that was sent comes again.
  virtual Sent Send(const Outside& project, const v1::OutboxMessage& message) = 0;
};

inline v1::OutboxMessage MessageOf(const std::string& key, const std::string& body) {
  v1::OutboxMessage message;
  message.set_key(key);
  message.set_body(body);
  return message;
}

}  // namespace perflab::analyzer
