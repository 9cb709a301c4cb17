#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "absl/status/status.h"
#include "perflab/v1/store.pb.h"

namespace perflab::controller {

// What jobs have found out about benchmarks' noise, in a file for each suite on each platform. It
// only saves time, so a file that is missing or damaged is taken as empty. Several controllers may
// share the folder.
class NoiseCache {
 public:
  // With an empty path, nothing is kept.
  explicit NoiseCache(std::filesystem::path folder = {}) : folder_(std::move(folder)) {}

  std::map<std::string, v1::KnownNoise> Read(const v1::Run& run, const v1::Job& job,
                                             const std::string& suite) const;
  absl::Status Write(const v1::Run& run, const v1::Job& job, const std::string& suite,
                     const v1::SuiteNoise& noise) const;
  absl::Status Forget(const std::string& project) const;

 private:
  std::filesystem::path FileOf(const v1::Run& run, const v1::Job& job,
                               const std::string& suite) const;

  std::filesystem::path folder_;
};

}  // namespace perflab::controller
