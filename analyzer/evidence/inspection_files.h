// What an inspection's files say of one side. No I/O.

#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>
#include "analyzer/evidence/assembly_listing.h"
#include "analyzer/evidence/dotnet_profile.h"
#include "formats/profiles/instruction_counts.h"

namespace perflab::analyzer {

// What a count is of.
enum class CountScope : uint8_t {
  kOperation,
  kLaunch,
  kUnknownWork,  // The harness chose how many operations to run, and did not say.
};

struct CountedProfile {
  bool has_functions() const { return !profile.functions.empty(); }

  profiles::Counter counter = profiles::Counter::kCallgrind;
  profiles::Profile profile;
  CountScope scope = CountScope::kOperation;
  bool has_other_benchmarks = false;  // Of a launch.
  double least_operations = 1;        // That a launch ran, as it gave a sample of each.
};

// Refers to the files, which are by path.
class InspectionFiles {
 public:
  InspectionFiles(const std::map<std::string, std::string>& files, uint32_t arm,
                  std::string benchmark)
      : files_(files), arm_(arm), benchmark_(std::move(benchmark)) {}

  // Of Callgrind, or of the counters.
  std::optional<CountedProfile> CountedBy(absl::string_view tool) const;
  // Of a tool that tells where the time goes, in no particular unit.
  std::optional<profiles::Profile> SampledBy(absl::string_view tool) const;
  // Of a server that Python runs.
  std::optional<profiles::Profile> PythonStacks() const;
  // What the tool printed.
  absl::string_view OutputOf(absl::string_view tool) const { return FilesOf(tool)["output"]; }
  // As a timed command does, and as a program is taken to that writes its own results.
  bool DoesFixedWork(absl::string_view tool) const;
  // True if the kernel's settings kept perf from counting.
  bool WereCountersRefused() const;
  std::optional<DotnetProfile> EventPipeProfile() const;
  // What the benchmark allocated in an operation while the tool ran it.
  std::optional<double> AllocatedBytes(absl::string_view tool) const;
  std::vector<Routine> ListingOf(absl::string_view tool) const;
  // Why the tool failed, or empty.
  std::string ErrorOf(absl::string_view tool) const;
  bool HasFilesOf(absl::string_view tool) const { return !FilesOf(tool).empty(); }

 private:
  profiles::ToolFiles FilesOf(absl::string_view tool) const;

  const std::map<std::string, std::string>& files_;
  uint32_t arm_;
  std::string benchmark_;
};

}  // namespace perflab::analyzer
