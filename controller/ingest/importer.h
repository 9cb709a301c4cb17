#pragma once

#include <mutex>
#include <vector>

#include "controller/ingest/launch_store.h"
#include "controller/registry/machine_registry.h"
#include "controller/revisions/revision_resolver.h"
#include "formats/files/read.h"

namespace perflab::controller {

// Stores result files that were measured elsewhere. Safe to share between threads.
class Importer {
 public:
  Importer(Store& store, MachineRegistry& machines, RevisionResolver& revisions,
           LaunchStore& launches)
      : store_(store), machines_(machines), revisions_(revisions), launches_(launches) {}

  static absl::Status CheckTarget(const v1::ImportTarget& target);

  // All the files become visible in one write, or none does. A file is known by its content.
  absl::StatusOr<v1::ImportResponse> Import(v1::ImportTarget target,
                                            std::vector<formats::Input> inputs,
                                            const std::string& actor);

  // Likewise, for a target with `history`. What one revision and platform had before is skipped.
  absl::StatusOr<v1::ImportResponse> ImportHistory(const v1::ImportTarget& target,
                                                   archive::File file, const std::string& actor);

 private:
  Store& store_;
  MachineRegistry& machines_;
  RevisionResolver& revisions_;
  LaunchStore& launches_;
  // One at a time, so that two imports cannot both find a file new, or both change a point.
  ByProject<std::mutex> importing_;
};

}  // namespace perflab::controller
