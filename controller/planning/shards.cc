#include "controller/planning/shards.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/rpc/secrets.h"

namespace perflab::controller {

bool BelongsToShard(const v1::Job& job, absl::string_view benchmark) {
  if (job.spread() != v1::SPREAD_SHARD) return true;
  // Rendezvous hashing, with a hash that is the same in every release.
  std::pair<std::string, uint64_t> highest;
  for (const uint64_t machine : job.pool()) {
    highest = std::max(highest, {rpc::Digest(absl::StrCat(machine, " ", benchmark)), machine});
  }
  const auto& [digest, owner] = highest;
  return owner == job.machine_id();
}

}  // namespace perflab::controller
