// What an inspection's files say of one side. No I/O.

#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>
#include "analyzer/evidence/listing.h"
#include "analyzer/evidence/managed.h"
#include "analyzer/evidence/profile.h"

namespace perflab::analyzer {

// What a count is of.
enum class Per : uint8_t {
  kOperation,
  kLaunch,
  kUnknownWork,  // The harness chose how many operations to run, and did not say.
};

// Refers to the files, which are by path.
class Inspected {
 public:
  Inspected(const std::map<std::string, std::string>& files, uint32_t arm, std::string benchmark)
      : files_(files), arm_(arm), benchmark_(std::move(benchmark)) {}

  // From hardware counters. An operation's are estimated from the launch's rate.
  std::optional<std::pair<double, Per>> CountedInstructions() const;
  std::optional<std::pair<Profile, Per>> CallgrindProfile() const;
  // True if the kernel's settings kept perf from counting.
  bool WereCountersRefused() const;
  std::optional<ManagedProfile> EventPipeProfile() const;
  // What the benchmark allocated in an operation while it was profiled.
  std::optional<double> AllocatedBytes() const;
  std::vector<Routine> ListingOf(absl::string_view tool) const;
  // Why the tool failed, or empty.
  std::string ErrorOf(absl::string_view tool) const;

 private:
  // By path within the tool's folder.
  std::map<std::string, absl::string_view> FilesOf(absl::string_view tool) const;

  const std::map<std::string, std::string>& files_;
  uint32_t arm_;
  std::string benchmark_;
};

}  // namespace perflab::analyzer
