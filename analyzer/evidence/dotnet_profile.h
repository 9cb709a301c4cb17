// Reads and compares the profiles of .NET methods that drivers/dotnet writes. No I/O.

#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>
#include "absl/strings/string_view.h"
#include "formats/profiles/profile.h"
#include "perflab/v1/investigation.pb.h"

namespace perflab::analyzer {

struct DotnetProfile {
  struct Method {
    double self = 0;   // Its share of the samples.
    double total = 0;  // With what it calls.
    bool framework = false;
    std::vector<std::string> inlined;  // Of the benchmarks' own methods.
  };

  // Empty if the file has no sample of this benchmark.
  static std::optional<DotnetProfile> Parse(absl::string_view json, absl::string_view benchmark);

  std::map<std::string, Method> methods;
  profiles::Profile stacks;  // With kTimeNs in samples.
  double samples = 0;
  double time = 1;  // What the shares are of.
};

// Says which of the benchmarks' own methods have no row, since they were inlined into `changed`.
std::vector<std::string> InliningNotes(const DotnetProfile& profile,
                                       std::span<const v1::Evidence::Count> changed);

// The methods worth a listing, as the JIT names them: the benchmarks' own, then the runtime's.
// Those are left out unless `runtime_differs`, or there is no other.
std::vector<std::string> MethodsToList(const DotnetProfile& base, const DotnetProfile& diff,
                                       bool runtime_differs);

// True if the JIT's heading, such as "List`1[int]:Add(int):this", is of this one of those methods.
bool IsListingOf(absl::string_view heading, absl::string_view method);

}  // namespace perflab::analyzer
