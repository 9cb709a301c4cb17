// Keeps a branch's alerts in step with its series. No I/O.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "analyzer/alerts/change_scan.h"

namespace perflab::analyzer {

struct ReconcileContext {
  std::string branch;
  // For another branch, the main line, whose changes are reported there.
  const Timeline* main = nullptr;
  // The first commit after a range's base, measured or not.
  std::function<std::string(const v1::Range&)> first_suspect = &v1::Range::first;
  absl::Time now;
  // True if paired runs are to check what the series say.
  bool investigates = false;
};

// The alerts that must be saved: those of `alerts` that have changed, and new ones without an id.
// `alerts` are the branch's, oldest first.
std::vector<v1::Alert> Reconcile(const ChangeScan& scan, std::span<const v1::Alert> alerts,
                                 const ReconcileContext& context);

// Of the largest series that has an owner, or empty.
std::string FirstOwner(const v1::Settings& settings, const v1::Finding& finding);

}  // namespace perflab::analyzer
