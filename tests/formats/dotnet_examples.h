// Small BenchmarkDotNet reports, packed as dotnet/performance's monthly script packs them.
#pragma once

#include <string>

#include "absl/strings/substitute.h"
#include "tests/formats/read_helpers.h"

namespace perflab::formats {

struct DotNetRun {
  int nanoseconds = 100;
  std::string type = "App.Text";
  std::string arch = "X64";
  std::string harness = "0.13.9";
};

// The benchmark TYPE.Join, with five samples whose median is `nanoseconds` + 0.2.
inline std::string FullReport(const DotNetRun& run) {
  return absl::Substitute(
      R"json({"Title": "$1-20220301-100000", "HostEnvironmentInfo": {"BenchmarkDotNetVersion": "$3",
          "OsVersion": "Windows 11 (10.0.22000)", "ProcessorName": "Chip", "Architecture": "$2"},
          "Benchmarks": [{"FullName": "$1.Join",
                          "Statistics": {"OriginalValues": [$0.0, $0.1, $0.2, $0.3, $0.4]}}]})json",
      run.nanoseconds, run.type, run.arch, run.harness);
}

inline Member MonthlyArchive(const std::string& folder, const std::string& name,
                             const DotNetRun& run) {
  const std::string report = absl::StrCat(name, "/", run.type, "-report");
  return {absl::StrCat(folder, name, ".tar.gz"),
          Pack(Packing::kTarGzip,
               {{report + "-full.json", FullReport(run)}, {report + "-github.md", "| Method |"}})};
}

}  // namespace perflab::formats
