#include "analyzer/outlets/delivery.h"

#include "absl/time/clock.h"
#include "analyzer/controller_client/errors.h"
#include "common/output/quantity.h"
#include "common/protocol/backoff.h"
#include "common/protocol/time.h"
#include "common/system/log.h"
#include "common/system/stop.h"
#include "common/text/escape.h"

namespace perflab::analyzer {
namespace {

constexpr absl::Duration kFirstResend = absl::Seconds(1);
constexpr absl::Duration kLongestResend = absl::Minutes(5);
constexpr absl::Duration kLongestRetryAfter = absl::Hours(1);
// A message that is always refused must not hold up the rest for ever.
constexpr absl::Duration kOldestMessage = absl::Hours(7 * 24);

absl::Time RetryTimeOf(const v1::OutboxMessage& message) {
  return protocol::FromProto(message.retry_time());
}

class Delivery {
 public:
  Delivery(Outlet& outlet, const ControllerClient& controller, ProjectSnapshot project)
      : outlet_(outlet), controller_(controller), project_(std::move(project)) {}

  absl::StatusOr<absl::Time> Run() {
    const absl::StatusOr<absl::Time> collected =
        outlet_.Collect(project_, [&](std::vector<v1::OutboxMessage> messages) {
          v1::UpdateOutboxRequest request;
          for (v1::OutboxMessage& message : messages) *request.add_added() = std::move(message);
          return Update(std::move(request));
        });
    // Also after a failure, which may be that the outbox is full.
    RETURN_IF_ERROR(Update({}));
    const v1::OutboxState waiting = state_;
    absl::Time due = collected.value_or(absl::InfiniteFuture());
    // One reply may not have room for the whole outbox.
    const bool has_more = std::cmp_less(waiting.messages_size(), waiting.waiting());
    for (v1::OutboxMessage message : waiting.messages()) {
      if (RetryTimeOf(message) <= absl::Now()) {
        ASSIGN_OR_RETURN(const bool gone, Send(message));
        if (gone && has_more) due = absl::Now();
        if (gone) continue;
      }
      due = std::min(due, RetryTimeOf(message));
      if (outlet_.KeepsOrder()) break;
    }
    RETURN_IF_ERROR(collected.status());
    return due;
  }

  // Empty if no message has failed.
  std::string Fault() const {
    for (const v1::OutboxMessage& message : state_.messages()) {
      if (message.problem().empty()) continue;
      return absl::StrCat(output::CountText(state_.waiting(), "message"), " to ", outlet_.name(),
                          " will be sent again: ", message.problem());
    }
    return "";
  }

 private:
  absl::Status Update(v1::UpdateOutboxRequest request) {
    request.set_project(project_.tracked.config().project());
    request.set_outlet(outlet_.name());
    ASSIGN_OR_RETURN(state_, controller_.UpdateOutbox(std::move(request)));
    return absl::OkStatus();
  }

  // True if it has left the outbox.
  absl::StatusOr<bool> Send(v1::OutboxMessage& message) {
    const SendResult sent = outlet_.Send(project_, message);
    if (!sent.status.ok() && system::StopRequested())
      return absl::CancelledError("the analyzer is stopping");
    if (IsLostRace(sent.status)) return sent.status;
    const bool gone = sent.status.ok() ||
                      protocol::FromProto(message.create_time()) + kOldestMessage < absl::Now();
    const std::string problem = text::ValidUtf8(sent.status.message());
    if (!sent.status.ok() && (gone || problem != message.problem())) {
      system::Log(project_.tracked.config().project(), ": ", gone ? "gave up on " : "",
                  message.key(), " to ", outlet_.name(), ": ", problem);
    }
    v1::UpdateOutboxRequest request;
    if (gone) {
      request.add_delivered(message.id());
    } else {
      message.set_failures(message.failures() + 1);
      message.set_problem(problem);
      const absl::Duration asked_pause = std::min(sent.retry_after, kLongestRetryAfter);
      const absl::Duration own_pause =
          protocol::Backoff(message.failures(), kFirstResend, kLongestResend);
      *message.mutable_retry_time() =
          protocol::ToProto(absl::Now() + std::max(asked_pause, own_pause));
      *request.add_failed() = message;
    }
    RETURN_IF_ERROR(Update(std::move(request)));
    return gone;
  }

  Outlet& outlet_;
  const ControllerClient& controller_;
  const ProjectSnapshot project_;
  v1::OutboxState state_;
};

}  // namespace

absl::StatusOr<absl::Time> Deliver(Outlet& outlet, const ControllerClient& controller,
                                   const std::string& project, ProjectHealth& health) {
  ProjectSnapshot snapshot;
  ASSIGN_OR_RETURN(snapshot.tracked, controller.Tracked(project));
  if (!outlet.IsSetUp(snapshot.settings())) {
    if (!snapshot.tracked.health().silences().empty())
      RETURN_IF_ERROR(health.SetFault(outlet.name(), ""));
    return absl::InfiniteFuture();
  }
  ASSIGN_OR_RETURN(snapshot.secrets, controller.Outlets(project));
  Delivery delivery(outlet, controller, std::move(snapshot));
  ASSIGN_OR_RETURN(const absl::Time due, delivery.Run());
  RETURN_IF_ERROR(health.SetFault(outlet.name(), delivery.Fault()));
  return due;
}

}  // namespace perflab::analyzer
