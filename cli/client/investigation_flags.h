// What `bisect` and `explain` share: starting an investigation, waiting for it, and showing it.

#pragma once

#include "cli/client/connection_flag.h"
#include "cli/command_line/console.h"
#include "cli/command_line/work_flags.h"

namespace perflab::cli {

class InvestigationFlags {
 public:
  Flags flags();

  // Checks the flags. It must succeed before the rest is used.
  absl::Status Prepare();

  const output::Destination& destination() const { return destination_; }
  bool shows_evidence() const { return destination_.for_people() || !output_.empty(); }
  bool chooses_work() const;

  // Without its arms.
  absl::StatusOr<v1::RunRequest> Request() const;
  // Puts the flags that were given in place of what `request` says.
  absl::Status ApplyTo(v1::RunRequest& request) const;

  absl::StatusOr<uint64_t> Start(const LabClient& lab, v1::Investigation asked) const;

  // Waits, prints, and gives the exit status. A request to stop cancels it, unless it is attached.
  absl::StatusOr<int> Finish(const LabClient& lab, uint64_t id) const;

  WorkFlags work;
  ConnectionFlag connection;
  std::string project;
  uint64_t attach = 0;
  bool local = false;

 private:
  absl::Status Show(const LabClient& lab, v1::Investigation ended) const;

  FormatFlag format_;
  std::string threshold_;
  std::string noise_ = "0.3ns";
  std::string budget_;
  std::string output_;
  std::vector<std::string> metrics_;
  output::Destination destination_;
};

}  // namespace perflab::cli
