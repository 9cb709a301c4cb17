#include "analyzer/outlets/delivery.h"

#include "absl/time/clock.h"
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
// A message that is always refused must not hold up the rest for ever.
constexpr absl::Duration kOldestMessage = absl::Hours(7 * 24);

absl::Time RetryTimeOf(const v1::OutboxMessage& message) {
  return results::FromProto(message.retry_time());
}

class Delivery {
 public:
  Delivery(Outlet& outlet, const Lab& lab, Outside project)
      : outlet_(outlet), lab_(lab), project_(std::move(project)) {}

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
    for (v1::OutboxMessage message : waiting.messages()) {
      ASSIGN_OR_RETURN(const bool gone,
                       RetryTimeOf(message) <= absl::Now() ? Send(message) : false);
      if (gone && std::cmp_less(waiting.messages_size(), waiting.waiting())) due = absl::Now();
      if (gone) continue;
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
    ASSIGN_OR_RETURN(state_, lab_.UpdateOutbox(std::move(request)));
    return absl::OkStatus();
  }

  // True if it has left the outbox.
  absl::StatusOr<bool> Send(v1::OutboxMessage& message) {
    const Sent sent = outlet_.Send(project_, message);
    if (!sent.status.ok() && system::WaitForStop(absl::ZeroDuration()))
      return absl::CancelledError("the analyzer is stopping");
    if (absl::IsAborted(sent.status)) return sent.status;
    const bool gone = sent.status.ok() ||
                      results::FromProto(message.create_time()) + kOldestMessage < absl::Now();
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
      *message.mutable_retry_time() =
          results::ToProto(absl::Now() + std::max(std::min(sent.retry_after, absl::Hours(1)),
                                                  results::Backoff(message.failures(), kFirstResend,
                                                                   kLongestResend)));
      *request.add_failed() = message;
    }
    RETURN_IF_ERROR(Update(std::move(request)));
    return gone;
  }

  Outlet& outlet_;
  const Lab& lab_;
  const Outside project_;
  v1::OutboxState state_;
};

}  // namespace

absl::StatusOr<absl::Time> Deliver(Outlet& outlet, const Lab& lab, const std::string& project,
                                   Health& health) {
  Outside outside;
  ASSIGN_OR_RETURN(outside.tracked, lab.Tracked(project));
  if (!outlet.IsSetUp(outside.settings())) {
    if (!outside.tracked.health().silences().empty())
      RETURN_IF_ERROR(health.SetFault(outlet.name(), ""));
    return absl::InfiniteFuture();
  }
  ASSIGN_OR_RETURN(outside.secrets, lab.Outlets(project));
  Delivery delivery(outlet, lab, std::move(outside));
  ASSIGN_OR_RETURN(const absl::Time due, delivery.Run());
  RETURN_IF_ERROR(health.SetFault(outlet.name(), delivery.Fault()));
  return due;
}

}  // namespace perflab::analyzer
