#include "controller/ingest/launch_store.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "absl/time/clock.h"
#include "common/protocol/time.h"
#include "common/text/escape.h"
#include "common/text/glob.h"
#include "config/machine_selector.h"
#include "controller/series/point_writer.h"
#include "controller/series/series_layout.h"
#include "controller/store/records.h"
#include "formats/core/text_limits.h"
#include "model/launch_encoding.h"
#include "perflab/v1/store.pb.h"

namespace perflab::controller {
namespace {

constexpr size_t kResponseBytes = size_t{512} << 10U;

// Release 0.1.0 stored names and messages of any length, which no reply can carry.
v1::Subject WithTruncatedNames(v1::Subject subject) {
  for (std::string* name :
       {subject.mutable_benchmark(), subject.mutable_metric(), subject.mutable_unit()}) {
    if (name->size() <= formats::kLongestName) continue;
    *name = absl::StrCat(formats::TruncatedText(*name), " #", subject.id());
  }
  return subject;
}

absl::StatusOr<bool> BelongsInHistory(const Store& store, const v1::Launch& launch,
                                      std::map<uint64_t, bool>& ended_jobs) {
  if (launch.purpose() != v1::PURPOSE_ROUTINE) return launch.purpose() == v1::PURPOSE_IMPORT;
  if (!ended_jobs.contains(launch.job_id())) {
    ASSIGN_OR_RETURN(const bool under_way, IsUnderWay(store, launch.job_id()));
    ended_jobs[launch.job_id()] = !under_way;
  }
  return ended_jobs[launch.job_id()];
}

}  // namespace

// One ReadLaunches call.
class LaunchStore::Reader {
 public:
  using Send = std::function<absl::Status(const v1::ReadLaunchesResponse&)>;

  Reader(LaunchStore& owner, const v1::ReadLaunchesRequest& request, const Send& send)
      : owner_(owner),
        project_(request.project()),
        filters_(request.filters().begin(), request.filters().end()),
        send_(send) {}

  absl::Status Take(v1::Launch launch) {
    if (revisions_.insert(launch.revision()).second) {
      ASSIGN_OR_RETURN(
          *response_.add_revisions(),
          owner_.store_.Get<v1::Revision>(Key(Table::kRevision, project_, launch.revision())));
    }
    // A launch is sent even with nothing left in it, to show that its platform did run.
    auto& measurements = *launch.mutable_measurements();
    int kept = 0;
    for (int at = 0; at < measurements.size(); ++at) {
      ASSIGN_OR_RETURN(const bool wanted, IsWanted(measurements[at].subject()));
      if (measurements[at].message().size() > formats::kLongestMessage)
        measurements[at].set_message(formats::TruncatedText(measurements[at].message()));
      if (wanted) measurements.SwapElements(kept++, at);
    }
    measurements.DeleteSubrange(kept, measurements.size() - kept);
    return FlushIfFull(*response_.add_launches() = std::move(launch));
  }

  absl::Status Flush() {
    bytes_ = 0;
    return send_(std::exchange(response_, {}));
  }

 private:
  absl::StatusOr<bool> IsWanted(uint32_t id) {
    if (const auto known = wanted_.find(id); known != wanted_.end()) return known->second;
    ASSIGN_OR_RETURN(v1::Subject subject, owner_.SubjectOf(project_, id));
    const bool wanted = text::PassesFilter(filters_, subject.benchmark());
    wanted_[id] = wanted;
    if (wanted) RETURN_IF_ERROR(FlushIfFull(*response_.add_subjects() = std::move(subject)));
    return wanted;
  }

  absl::Status FlushIfFull(const google::protobuf::MessageLite& part) {
    bytes_ += part.ByteSizeLong();
    return bytes_ < kResponseBytes ? absl::OkStatus() : Flush();
  }

  LaunchStore& owner_;
  const std::string& project_;
  std::vector<std::string> filters_;
  const Send& send_;
  std::set<std::string> revisions_;
  std::unordered_map<uint32_t, bool> wanted_;
  v1::ReadLaunchesResponse response_;
  size_t bytes_ = 0;
};

absl::StatusOr<model::BenchmarkMetricTable*> LaunchStore::Load(const std::string& project,
                                                               SubjectCache& cache) const {
  if (!cache.table) {
    ASSIGN_OR_RETURN(auto stored, store_.All<v1::Subject>(Key(Table::kSubject, project)));
    model::BenchmarkMetricTable& table = cache.table.emplace();
    for (v1::Subject& subject : stored) table.Append(WithTruncatedNames(std::move(subject)));
  }
  return &*cache.table;
}

absl::StatusOr<v1::Subject> LaunchStore::SubjectOf(const std::string& project, uint32_t id) {
  SubjectCache& cache = subject_caches_[project];
  const std::lock_guard lock(cache.mutex);
  ASSIGN_OR_RETURN(const model::BenchmarkMetricTable* table, Load(project, cache));
  if (id == 0 || id > table->size())
    return absl::DataLossError("the store has lost a benchmark's name");
  return table->Get(id);
}

absl::Status LaunchStore::Add(const std::string& project, v1::Launch launch,
                              std::span<const formats::Measurement> measurements,
                              std::vector<archive::File> raw, Batch& batch) {
  {
    SubjectCache& cache = subject_caches_[project];
    const std::lock_guard lock(cache.mutex);
    ASSIGN_OR_RETURN(model::BenchmarkMetricTable* const table, Load(project, cache));
    const uint32_t known = table->size();
    model::AppendMeasurements(measurements, *table, launch);
    Batch added;
    for (uint32_t id = known + 1; id <= table->size(); ++id) {
      added.Put(Key(Table::kSubject, project, id), table->Get(id));
    }
    absl::Status stored = table->size() > known ? store_.Write(std::move(added)) : absl::OkStatus();
    if (!stored.ok()) {
      cache.table.reset();
      return stored;
    }
  }
  ASSIGN_OR_RETURN(const uint64_t id, store_.NextId("launch"));
  launch.set_id(id);
  *launch.mutable_receive_time() = protocol::ToProto(absl::Now());
  RETURN_IF_ERROR(AddPoints(store_, project, launch, LaunchOrigin::kNew, batch));
  uint64_t index = 0;
  for (const v1::Launch& part : model::SplitIntoParts(std::move(launch))) {
    batch.Put(Key(Table::kLaunch, project, part.revision(), part.run_id(), id, index++), part);
  }
  index = 0;
  for (archive::File& file : raw) {
    batch.Put(Key(Table::kRawFile, id, index++), NewRawFile(file.path, std::move(file.bytes)));
  }
  return absl::OkStatus();
}

void LaunchStore::Forget(const std::string& project) {
  SubjectCache& cache = subject_caches_[project];
  const std::lock_guard lock(cache.mutex);
  cache.table.reset();
}

absl::Status LaunchStore::Read(
    const v1::ReadLaunchesRequest& request,
    const std::function<absl::Status(const v1::ReadLaunchesResponse&)>& send, uint64_t after) {
  const std::string& project = request.project();
  RETURN_IF_ERROR(RequireProject(store_, project));
  ASSIGN_OR_RETURN(const config::MachineSelector selector,
                   config::MachineSelector::Parse(request.selector()));
  std::set<std::string> revisions(request.revisions().begin(), request.revisions().end());
  if (revisions.empty()) {
    ASSIGN_OR_RETURN(const auto all, store_.All<v1::Revision>(Key(Table::kRevision, project)));
    std::ranges::transform(all, std::inserter(revisions, revisions.end()), &v1::Revision::id);
  }
  std::string start_after;
  if (after > 0) keys::AppendPart(start_after, after + 1);
  Reader reader(*this, request, send);
  v1::Machine machine;
  std::map<uint64_t, bool> ended_jobs;
  for (const std::string& revision : revisions) {
    const std::string prefix = request.run_id() == 0
                                   ? Key(Table::kLaunch, project, revision)
                                   : Key(Table::kLaunch, project, revision, request.run_id());
    RETURN_IF_ERROR(store_.Scan<v1::Launch>(
        prefix, start_after, [&](absl::string_view, v1::Launch launch) -> absl::StatusOr<bool> {
          if (request.history_only()) {
            ASSIGN_OR_RETURN(const bool belongs, BelongsInHistory(store_, launch, ended_jobs));
            if (!belongs) return true;
          }
          if (machine.id() != launch.machine_id()) machine = machines_.Get(launch.machine_id());
          *machine.mutable_facts() = launch.facts();
          launch.set_machine(machine.name());
          if (selector.Matches(machine)) RETURN_IF_ERROR(reader.Take(std::move(launch)));
          return true;
        }));
  }
  return reader.Flush();
}

}  // namespace perflab::controller
