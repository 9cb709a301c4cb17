// Questions that every part asks of alerts.
#pragma once

#include <string>

#include <algorithm>
#include "absl/time/time.h"
#include "common/protocol/time.h"
#include "model/display_text.h"
#include "model/run_queries.h"
#include "perflab/v1/alert.pb.h"

namespace perflab::model {

// The actor of what the lab does on its own.
constexpr const char* kLabActor = "perflab";

inline bool IsOpen(const v1::Alert& alert) {
  return alert.state() == v1::Alert::STATE_OPEN || alert.state() == v1::Alert::STATE_ACKNOWLEDGED ||
         alert.state() == v1::Alert::STATE_DEFERRED || alert.state() == v1::Alert::STATE_SUSPECTED;
}

// With only its largest movement and its first and last events.
inline v1::Alert Brief(v1::Alert alert) {
  auto& movements = *alert.mutable_finding()->mutable_movements();
  if (movements.size() > 1) movements.DeleteSubrange(1, movements.size() - 1);
  if (alert.events_size() > 2) alert.mutable_events()->DeleteSubrange(1, alert.events_size() - 2);
  return alert;
}

// "open", "deferred to 9.0", "duplicate of alert 3".
inline std::string StateText(const v1::Alert& alert) {
  if (alert.state() == v1::Alert::STATE_DEFERRED) return "deferred to " + alert.milestone();
  if (alert.state() != v1::Alert::STATE_DUPLICATE || alert.duplicate_of() == 0)
    return EnumText(alert.state());
  return absl::StrCat("duplicate of alert ", alert.duplicate_of());
}

// A revision's id for people: a hash is cut short.
inline std::string ShortId(const std::string& id) {
  constexpr size_t kShortestFullHash = 40;
  return id.size() >= kShortestFullHash && std::ranges::all_of(id, absl::ascii_isxdigit)
             ? id.substr(0, kShortHashLength)
             : id;
}

// "a1b2c3", or "a1b2c3 to d4e5f6".
inline std::string RangeText(const v1::Range& range) {
  if (range.first() == range.last()) return ShortId(range.last());
  return absl::StrCat(ShortId(range.first()), " to ", ShortId(range.last()));
}

// Where an alert stands, in a sentence or three.
inline std::string AlertStatusText(const v1::Alert& alert) {
  const v1::Finding& finding = alert.finding();
  std::string text = absl::StrCat("Alert ", alert.id(), " of ", alert.project(), " is ",
                                  StateText(alert), ": ", finding.series(), " series at ",
                                  RangeText(finding.range()), "; ", finding.scope(), ".");
  if (!alert.culprit().empty()) absl::StrAppend(&text, " The culprit is ", alert.culprit(), ".");
  if (finding.has_fix()) absl::StrAppend(&text, " It came back at ", RangeText(finding.fix()), ".");
  return text;
}

}  // namespace perflab::model
