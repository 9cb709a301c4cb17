#include "cli/client/local_runs.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "analyzer/matrix/build_matrix.h"
#include "analyzer/matrix/from_lab.h"
#include "common/system/environment.h"
#include "common/system/file_lock.h"
#include "common/system/files.h"
#include "model/launch_encoding.h"

namespace perflab::cli {
namespace {

constexpr size_t kRunsRemembered = 50;
constexpr uint64_t kLargestRun = 2047 * system::kMiB;

std::filesystem::path RunsFolder() { return LocalFolder() / "runs"; }

}  // namespace

std::filesystem::path LocalFolder() {
  return std::filesystem::absolute(system::UserFolder() / "local");
}

absl::StatusOr<v1::LocalRun> ReadWholeRun(const LabClient& lab, const v1::Run& run) {
  v1::LocalRun whole;
  whole.set_format_version(kLocalRunFormat);
  *whole.mutable_run() = run;
  v1::ReadLaunchesRequest request;
  request.set_project(run.request().config().project());
  request.set_run_id(run.id());
  for (const v1::Arm& arm : run.request().arms()) request.add_revisions(arm.revision().id());
  std::vector<v1::Launch> launches;
  RETURN_IF_ERROR(lab.controller().Read(&ControllerStub::ReadLaunches, request,
                                        *lab.controller().NewContext(rpc::kBulkCallTimeout),
                                        [&](v1::ReadLaunchesResponse& some) {
                                          whole.mutable_subjects()->MergeFrom(some.subjects());
                                          for (v1::Launch& part : *some.mutable_launches())
                                            model::AppendPart(std::move(part), launches);
                                          return absl::OkStatus();
                                        }));
  for (v1::Launch& launch : launches) *whole.add_launches() = std::move(launch);
  return whole;
}

absl::Status RememberLocalRun(v1::LocalRun& run) {
  if (run.ByteSizeLong() > kLargestRun) return Failure("its results take over 2 GiB");
  RETURN_IF_ERROR(system::MakeFolder(RunsFolder()));
  ASSIGN_OR_RETURN(const system::FileLock lock, system::FileLock::Open(RunsFolder() / "lock"));
  while (!lock.TryLock(system::FileLock::Mode::kExclusive)) absl::SleepFor(absl::Milliseconds(5));
  const std::vector<uint64_t> ids = LocalRunIds();
  run.mutable_run()->set_id(ids.empty() ? 1 : ids.front() + 1);
  RETURN_IF_ERROR(system::WriteFile(RunsFolder() / absl::StrCat(run.run().id()),
                                    run.SerializeAsString(), system::Access::kOwnerOnly));
  for (size_t at = kRunsRemembered - 1; at < ids.size(); ++at)
    RETURN_IF_ERROR(system::RemoveTree(RunsFolder() / absl::StrCat(ids[at])));
  return absl::OkStatus();
}

std::vector<uint64_t> LocalRunIds() {
  std::vector<uint64_t> ids;
  std::error_code none_yet;
  for (const auto& file : std::filesystem::directory_iterator(RunsFolder(), none_yet)) {
    if (uint64_t id = 0; absl::SimpleAtoi(file.path().filename().string(), &id)) ids.push_back(id);
  }
  std::ranges::sort(ids, std::greater<>());
  return ids;
}

absl::StatusOr<v1::LocalRun> LoadLocalRun(uint64_t id) {
  const std::vector<uint64_t> ids = LocalRunIds();
  if (ids.empty()) return NotFound("no run is remembered yet; make one with `perflab run --local`");
  if (id != 0 && std::ranges::count(ids, id) == 0) {
    return NotFound("run ", id, " is not among the last ", kRunsRemembered,
                    "; `perflab runs --local` lists those");
  }
  const std::filesystem::path file = RunsFolder() / absl::StrCat(id == 0 ? ids.front() : id);
  ASSIGN_OR_RETURN(const std::string bytes, system::ReadFile(file, kLargestRun));
  v1::LocalRun run;
  if (!run.ParseFromString(bytes) || run.run().request().arms().empty())
    return BadInput(file.string(), " is damaged; delete it");
  if (run.format_version() > kLocalRunFormat)
    return BadInput(file.string(), " was written by a newer perflab; upgrade this one");
  return run;
}

std::vector<v1::Matrix> MatricesOf(v1::LocalRun run, const v1::MatrixOptions& options) {
  analyzer::LabRecords records{.runs = {run.run()}};
  std::ranges::move(*run.mutable_launches(), std::back_inserter(records.launches));
  for (const v1::Subject& subject : run.subjects()) records.subjects[subject.id()] = subject;
  for (const v1::Job& job : run.run().jobs())
    records.machines.emplace_back().set_name(job.machine());
  std::vector<v1::Matrix> matrices;
  const auto arms = static_cast<uint32_t>(run.run().request().arms_size());
  for (uint32_t diff = arms > 1 ? 1 : 0; diff < arms; ++diff) {
    matrices.push_back(analyzer::BuildMatrix(analyzer::CompareArms(
        records, {0, diff}, analyzer::MatrixHeadingOf(run.run(), {0, diff}, options))));
  }
  return matrices;
}

}  // namespace perflab::cli
