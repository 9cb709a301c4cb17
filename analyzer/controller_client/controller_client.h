// The calls that an analyzer makes to the controller.
#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "analyzer/history/series_reader.h"
#include "common/grpc_client/client.h"
#include "perflab/v1/controller.grpc.pb.h"
#include "perflab/v1/outbox.pb.h"
#include "perflab/v1/tracking.grpc.pb.h"

namespace perflab::analyzer {

using ControllerStub = v1::Controller::Stub;
using TrackingStub = v1::Tracking::Stub;

// The controller's answer to a request for a run.
struct Submission {
  enum class Kind : uint8_t {
    kAccepted,
    kRefused,      // Asking again would not help.
    kCannotFetch,  // The repository is out of reach, perhaps only for now.
  };

  Kind kind = Kind::kAccepted;
  v1::Run run;         // If it was accepted.
  absl::Status error;  // Otherwise, why not.
};

// The controller, as an analyzer sees it with its own token. Cheap to copy, and safe to share.
class ControllerClient : public PointSource {
 public:
  // `id` tells this analyzer from the others, and `stop` cuts short whatever is being read.
  ControllerClient(rpc::Client controller, std::string id, std::stop_token stop = {})
      : connection_(std::move(controller)), id_(std::move(id)), stop_(std::move(stop)) {}

  const rpc::Client& connection() const { return connection_; }
  const std::string& id() const { return id_; }

  absl::StatusOr<v1::Tracked> Tracked(const std::string& project) const;
  // The same, but empty if there is no such project.
  absl::StatusOr<std::optional<v1::Tracked>> FindTracked(const std::string& project) const;
  absl::StatusOr<v1::Outlets> Outlets(const std::string& project) const;
  absl::StatusOr<std::vector<v1::Machine>> Machines() const;
  absl::StatusOr<v1::Run> Run(uint64_t id) const;
  // The newest for which `wanted` holds, of those of this revision or, without one, of all.
  absl::StatusOr<std::optional<v1::Run>> LatestRun(
      const std::string& project, const std::string& revision,
      const std::function<bool(const v1::Run&)>& wanted) const;
  absl::StatusOr<Submission> SubmitRun(const v1::RunRequest& request) const;
  absl::Status CancelRun(uint64_t run) const;

  absl::StatusOr<v1::SeriesList> ListSeries(const std::string& project) const override;
  absl::StatusOr<std::vector<v1::Revision>> ListMeasured(const std::string& project,
                                                         const std::string& branch) const override;
  absl::Status ReadPoints(const v1::ReadPointsRequest& request,
                          const Receive& receive) const override;
  absl::StatusOr<v1::Backlog> Backlog(const std::string& project) const;
  // These three fail as a lost race (see errors.h) if this analyzer does not lead.
  absl::Status FinishBacklog(const std::string& project, const v1::Backlog& done) const;
  absl::StatusOr<v1::OutboxState> UpdateOutbox(v1::UpdateOutboxRequest request) const;
  absl::Status Save(const std::string& project, const v1::CommentRequests& requests) const;

  absl::StatusOr<v1::Commits> Commits(const std::string& project, const v1::Range& range,
                                      const v1::Settings& settings = {}) const;

  // Closed ones too, oldest first.
  absl::StatusOr<std::vector<v1::Alert>> Alerts(const std::string& project, bool whole) const;
  absl::StatusOr<v1::Alert> Alert(uint64_t id) const;

  // A lost race if it has changed since it was read, or if this analyzer does not lead.
  absl::StatusOr<v1::Alert> Save(const v1::Alert& alert) const;

  // Reads, changes and saves an alert, again if somebody else was quicker.
  absl::StatusOr<v1::Alert> ChangeAlert(uint64_t id,
                                        const std::function<void(v1::Alert&)>& change) const;

  absl::StatusOr<v1::Investigation> Investigation(uint64_t id) const;
  absl::StatusOr<std::vector<v1::Investigation>> RunningInvestigations(
      const std::string& project) const;
  absl::Status CancelInvestigation(uint64_t id) const;
  // A lost race as for an alert.
  absl::StatusOr<v1::Investigation> Save(const v1::Investigation& investigation) const;
  // Of an inspection, by path.
  absl::StatusOr<std::map<std::string, std::string>> Files(uint64_t run) const;

 private:
  template <typename Method, typename Request, typename Take>
  absl::Status ReadStream(Method method, const Request& request, const Take& take) const;

  rpc::Client connection_;
  std::string id_;
  std::stop_token stop_;
};

}  // namespace perflab::analyzer
