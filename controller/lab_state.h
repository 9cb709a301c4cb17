#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "controller/dispatch/dispatcher.h"
#include "controller/ingest/importer.h"
#include "controller/registry/credentials.h"

namespace perflab::controller {

// Everything that the services work on. Each part is safe to share between threads.
struct LabState {
  LabState(const std::filesystem::path& data, std::unique_ptr<Store> opened, Credentials own,
           SchedulerLimits scheduler_limits)
      : scratch(data / "scratch"),
        limits(scheduler_limits),
        credentials(std::move(own)),
        store(std::move(opened)),
        revisions(*store, data / "mirrors") {}

  absl::StatusOr<v1::Caller> Authenticate(const std::string& token) const {
    if (std::optional<v1::Caller> caller = credentials.HolderOf(token)) return *caller;
    ASSIGN_OR_RETURN(const std::optional<v1::Caller> machine, machines.HolderOf(token));
    if (machine) return *machine;
    return absl::UnauthenticatedError(
        "the lab does not know this token; copy the connection file again from its data folder");
  }

  const std::filesystem::path scratch;  // For files in transit. Emptied at each start.
  const SchedulerLimits limits;
  const Credentials credentials;
  const std::unique_ptr<Store> store;
  Revisions revisions;
  Machines machines{*store};
  Launches launches{*store, machines};
  Importer importer{*store, machines, revisions, launches};
  Dispatcher dispatcher{*store, machines, launches, limits};
};

}  // namespace perflab::controller
