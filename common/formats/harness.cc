#include "common/formats/harness.h"

#include <array>

#include "common/formats/harnesses/adapters.h"

namespace perflab::formats {

const Harness* FindHarness(absl::string_view format, absl::string_view command) {
  static const std::array adapters = {
      GoogleBenchmarkAdapter(), GoAdapter(),        PytestBenchmarkAdapter(), JmhAdapter(),
      BenchmarkDotNetAdapter(), CriterionAdapter(), Catch2Adapter()};
  for (const Adapter& adapter : adapters) {
    const Harness& harness = adapter.harness;
    if (format.empty() ? harness.recognises(command) : format == harness.format) {
      return adapter.can_narrow(command) ? &harness : nullptr;
    }
  }
  return nullptr;
}

}  // namespace perflab::formats
