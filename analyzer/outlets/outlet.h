// An outlet is a way to tell the outside about one project. To add one, implement Outlet in a file
// of its own and list it in outlet_list.h.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "analyzer/controller_client/history_reader.h"
#include "analyzer/controller_client/project_health.h"
#include "perflab/v1/outbox.pb.h"
#include "perflab/v1/tracking.pb.h"

namespace perflab::analyzer {

// What an outlet is made with. The outlet may keep the two references, but not this.
struct OutletDependencies {
  const HistoryReader& history_reader;  // Gives reports, and the client of the controller.
  ProjectHealth& health;
  std::string lab_key;  // The same for all of a lab's analyzers, and unknown outside the lab.
};

// A project as of one pass over its outbox.
struct ProjectSnapshot {
  const v1::Settings& settings() const { return tracked.config().settings(); }

  v1::Tracked tracked;
  v1::Outlets secrets;
};

// What came of sending a message.
struct SendResult {
  absl::Status status;
  absl::Duration retry_after;  // If the other side has said.
};

// For one thread.
class Outlet {
 public:
  // Once it returns, the messages outlast a crash.
  using Enqueue = std::function<absl::Status(std::vector<v1::OutboxMessage>)>;

  virtual ~Outlet() = default;

  // Names its outbox in the store, so it must not change. People read it after "messages to".
  virtual std::string name() const = 0;
  // Nothing is collected or sent for a project that has not set it up.
  virtual bool IsSetUp(const v1::Settings& settings) const = 0;
  // If so, a message that fails holds up the later ones.
  virtual bool KeepsOrder() const = 0;

  // Enqueues whatever there is to say, and gives when to ask again if nothing changes.
  virtual absl::StatusOr<absl::Time> Collect(const ProjectSnapshot& project,
                                             const Enqueue& enqueue) = 0;

  // After a crash, a message that was sent comes again.
  virtual SendResult Send(const ProjectSnapshot& project, const v1::OutboxMessage& message) = 0;
};

// A message is not added to an outbox in which one with its key still waits.
v1::OutboxMessage MessageOf(const std::string& key, const std::string& body);

// True if the outside should hear of an alert that it has not yet heard of.
bool ShouldAnnounce(const v1::Settings& settings, const v1::Alert& alert);

}  // namespace perflab::analyzer
