#include "controller/dispatch/noise_cache.h"

#include "common/rpc/secrets.h"
#include "common/status/status.h"
#include "common/system/files.h"
#include "model/run_queries.h"

namespace perflab::controller {
namespace {

// Names may be any text.
std::string FileNameFor(const std::string& text) { return rpc::Digest(text).substr(0, 24); }

}  // namespace

std::filesystem::path NoiseCache::FileOf(const v1::Run& run, const v1::Job& job,
                                         const std::string& suite) const {
  return folder_ / FileNameFor(job.project()) /
         FileNameFor(absl::StrCat(job.machine(), "\n", job.facts().processor(), "\n",
                                  model::ConfigurationOf(run, job, 0), "\n", suite));
}

std::map<std::string, v1::KnownNoise> NoiseCache::Read(const v1::Run& run, const v1::Job& job,
                                                       const std::string& suite) const {
  std::map<std::string, v1::KnownNoise> known;
  v1::SuiteNoise noise;
  if (folder_.empty() ||
      !noise.ParseFromString(
          system::ReadFile(FileOf(run, job, suite), 256 * system::kMiB).value_or("")))
    return known;
  for (const v1::KnownNoise& one : noise.benchmarks()) known[one.listed()] = one;
  return known;
}

absl::Status NoiseCache::Write(const v1::Run& run, const v1::Job& job, const std::string& suite,
                               const v1::SuiteNoise& noise) const {
  if (folder_.empty() || noise.benchmarks().empty()) return absl::OkStatus();
  const std::filesystem::path file = FileOf(run, job, suite);
  RETURN_IF_ERROR(system::MakeFolder(file.parent_path()));
  return system::WriteFile(file, noise.SerializeAsString());
}

absl::Status NoiseCache::Forget(const std::string& project) const {
  return folder_.empty() ? absl::OkStatus() : system::RemoveTree(folder_ / FileNameFor(project));
}

}  // namespace perflab::controller
