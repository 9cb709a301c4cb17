#include "controller/tracking/triage.h"

#include <algorithm>

#include "common/config/validate.h"
#include "common/results/alerts.h"
#include "common/results/words.h"
#include "common/status/status.h"

namespace perflab::controller {
namespace {

constexpr int kMostAlertsTriaged = 1000;
constexpr size_t kLongestNote = 2000;

}  // namespace

absl::Status CheckTriage(const v1::TriageRequest& request) {
  if (request.ids().empty() || request.ids_size() > kMostAlertsTriaged)
    return BadInput("name from 1 to ", kMostAlertsTriaged, " alerts");
  if (request.note().size() > kLongestNote)
    return BadInput("a note has at most ", kLongestNote, " bytes");
  if (request.state() < 0 || request.state() > v1::Alert::STATE_NOISE)
    return BadInput("only the lab can put an alert in that state");
  if ((request.state() == v1::Alert::STATE_DEFERRED) == request.milestone().empty())
    return BadInput("to defer an alert, and only then, give --milestone");
  if ((request.state() == v1::Alert::STATE_DUPLICATE) == (request.duplicate_of() == 0))
    return BadInput("for a duplicate, and only then, give the other alert with --of");
  if (std::ranges::count(request.ids(), request.duplicate_of()) > 0 && request.duplicate_of() != 0)
    return BadInput("an alert cannot be a duplicate of itself");
  if (!request.milestone().empty())
    RETURN_IF_ERROR(config::CheckName("milestone", request.milestone()));
  return request.assignee().empty() ? absl::OkStatus()
                                    : config::CheckName("assignee", request.assignee());
}

void ApplyTriage(const v1::TriageRequest& request, const std::string& actor, absl::Time now,
                 v1::Alert& alert) {
  const auto tell = [&](const auto&... parts) {
    results::AddEvent(alert, actor, absl::StrCat(parts...), now);
  };
  if (request.state() != v1::Alert::STATE_UNSPECIFIED) {
    alert.set_state(request.state());
    alert.set_milestone(request.milestone());
    alert.set_duplicate_of(request.duplicate_of());
    tell("marked it ", results::StateText(alert));
  }
  if (request.has_assignee()) {
    alert.set_assignee(request.assignee());
    tell("assigned it to ", request.assignee().empty() ? "nobody" : request.assignee());
  }
  if (request.file()) {
    alert.mutable_filing()->set_asked(true);
    tell("asked for an issue");
  }
  if (!request.note().empty()) tell("noted: ", request.note());
}

}  // namespace perflab::controller
