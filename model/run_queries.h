// Questions that every part asks of runs, jobs and revisions.
#pragma once

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "perflab/v1/run.pb.h"

namespace perflab::model {

constexpr size_t kShortHashLength = 10;

inline bool HasEnded(v1::State state) {
  return state != v1::STATE_QUEUED && state != v1::STATE_RUNNING;
}

// A revision in a few characters: a label, a tag, a short hash or "working tree".
inline std::string ShortName(const v1::Revision& revision) {
  if (revision.kind() == v1::Revision::KIND_WORKING_TREE) return "working tree";
  if (revision.kind() == v1::Revision::KIND_COMMIT && !revision.tagged()) {
    return revision.id().substr(0, kShortHashLength);
  }
  return revision.name();
}

inline std::string ShortName(const v1::Arm& arm) {
  if (arm.configuration().empty()) return ShortName(arm.revision());
  return absl::StrCat(ShortName(arm.revision()), " (", arm.configuration(), ")");
}

// The configuration under which `job` measures the arm with this index.
inline const std::string& ConfigurationOf(const v1::Run& run, const v1::Job& job, uint32_t arm) {
  const std::string& own = run.request().arms(static_cast<int>(arm)).configuration();
  return own.empty() ? job.configuration() : own;
}

// True if its last arm has built nothing but what the run says need not be measured.
inline bool HasKnownPrograms(const v1::Run& run, const v1::Job& job) {
  int built = 0;
  for (const v1::Programs& one : job.programs()) {
    if (std::cmp_not_equal(one.arm() + 1, run.request().arms_size())) continue;
    if (std::ranges::count(run.request().known_programs(), one.digest()) == 0) return false;
    ++built;
  }
  return built > 0;
}

// Tells a job from the others of its run.
inline std::string ShortName(const v1::Job& job) {
  if (job.configuration().empty() || job.configuration() == "default") return job.machine();
  return absl::StrCat(job.machine(), "/", job.configuration());
}

}  // namespace perflab::model
