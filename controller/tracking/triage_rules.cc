#include "controller/tracking/triage_rules.h"

#include <algorithm>

#include "common/status/status.h"
#include "config/validate.h"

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

}  // namespace perflab::controller
