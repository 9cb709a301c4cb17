#include "controller/tracking/list_entries.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "model/alert_queries.h"

namespace perflab::controller {
namespace {

// True if the alert has the text anywhere. Puts the movements that have it first.
bool Search(const std::string& text, v1::Alert& alert) {
  const auto has_text = [lower = absl::AsciiStrToLower(text)](const std::string& field) {
    return absl::StrContains(absl::AsciiStrToLower(field), lower);
  };
  auto& movements = *alert.mutable_finding()->mutable_movements();
  const auto rest = std::ranges::stable_partition(movements, [&](const v1::Movement& one) {
    return has_text(one.subject().benchmark()) || has_text(one.machine());
  });
  const v1::Range& range = alert.finding().range();
  if (rest.begin() != movements.begin()) return true;
  const std::array fields = {alert.finding().scope(), model::EnumText(alert.kind()),
                             model::StateText(alert), alert.assignee()};
  if (std::ranges::any_of(fields, has_text)) return true;
  // By their starts only, since any short text is somewhere in a hash.
  const std::array commits = {alert.culprit(), range.first(), range.last()};
  return std::ranges::any_of(
      commits, [&](const std::string& id) { return absl::StartsWithIgnoreCase(id, text); });
}

}  // namespace

std::optional<v1::Alert> AsListed(v1::Alert alert, const v1::ListAlertsRequest& request) {
  if (!request.closed() && !model::IsOpen(alert)) return std::nullopt;
  if (!request.search().empty() && !Search(request.search(), alert)) return std::nullopt;
  if (request.benchmark().empty())
    return request.whole() ? std::move(alert) : model::Brief(std::move(alert));

  google::protobuf::RepeatedPtrField<v1::Movement> own;
  for (v1::Movement& one : *alert.mutable_finding()->mutable_movements()) {
    if (one.subject().benchmark() == request.benchmark()) own.Add(std::move(one));
  }
  if (own.empty()) return std::nullopt;
  if (!request.whole()) alert = model::Brief(std::move(alert));
  alert.mutable_finding()->mutable_movements()->Swap(&own);
  return alert;
}

v1::Investigation Brief(v1::Investigation investigation) {
  investigation.mutable_request()->clear_config();
  investigation.clear_finding();
  investigation.clear_experiments();
  investigation.clear_histories();
  v1::Conclusion& conclusion = *investigation.mutable_conclusion();
  conclusion.clear_movements();
  conclusion.clear_explanations();
  for (v1::Change& change : *conclusion.mutable_changes()) {
    change.clear_movements();
    change.clear_evidence();
  }
  return investigation;
}

}  // namespace perflab::controller
