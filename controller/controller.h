#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/rpc/address.h"
#include "controller/scheduler/scheduler.h"
#include "controller/upkeep/retention.h"
#include "model/extra_rounds_rule.h"
#include "model/pacer.h"
#include "perflab/v1/access.pb.h"

namespace grpc {
class Service;
}

namespace perflab::controller {

// In the data folder.
constexpr const char* kAdminFile = "connection.json";
constexpr const char* kJoinFile = "join.json";
constexpr const char* kAnalyzerFile = "analyzer.json";

struct ControllerOptions {
  std::filesystem::path data;
  // With port 0, the port of the last start if it is free, so that agents find their way back.
  rpc::Address listen;
  // The host in connection files. If empty, the one listened on, or this host's name.
  std::string advertise;
  SchedulerLimits limits;
  Retention retention;
  // New runs and results are refused while the disk has less free.
  uint64_t reserved_bytes = uint64_t{256} << 20U;
  std::optional<rpc::Address> metrics;
  model::ExtraRoundsRule extra_rounds_rule;
  model::PacerFactory pacer;
  std::filesystem::path noise;  // Where known noise is kept. Empty for a folder in `data`.
  // Its only client is this process, so its mirrors may read that one's repositories.
  bool is_private = false;
  // Served on the same port. They must outlive the controller.
  std::vector<grpc::Service*> other_services;
};

// Makes `data` a lab as it was at a backup: the newest if `id` is 0.
absl::Status Restore(const std::filesystem::path& backups, uint32_t id,
                     const std::filesystem::path& data);

// Gives up whatever follows the damage in the store's log, so that the lab starts. Says what it
// did.
absl::StatusOr<std::string> Salvage(const std::filesystem::path& data);

// Serves until destroyed, which lets calls that will end by themselves finish first.
class Controller {
 public:
  // Removes kAdminFile, which the caller writes once the whole lab is ready, and writes the others.
  static absl::StatusOr<std::unique_ptr<Controller>> Start(const ControllerOptions& options);
  ~Controller();

  // The admin's connection, from anywhere.
  const v1::Connection& connection() const { return connection_; }

  // HOST:PORT for this process's own use.
  const std::string& local_address() const { return local_address_; }

 private:
  struct Parts;

  Controller();

  std::unique_ptr<Parts> parts_;
  v1::Connection connection_;
  std::string local_address_;
};

}  // namespace perflab::controller
