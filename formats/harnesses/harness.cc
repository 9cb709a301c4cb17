#include "formats/harnesses/harness.h"

#include <array>

#include "formats/harnesses/adapters.h"

namespace perflab::formats {
namespace {

const Adapter* FindAdapter(absl::string_view format, absl::string_view command) {
  static const std::array adapters = {
      GoogleBenchmarkAdapter(), GoAdapter(),        PytestBenchmarkAdapter(), JmhAdapter(),
      BenchmarkDotNetAdapter(), CriterionAdapter(), Catch2Adapter()};
  for (const Adapter& adapter : adapters) {
    const Harness& harness = adapter.harness;
    if (format.empty() ? harness.recognises(command) : format == harness.format) return &adapter;
  }
  return nullptr;
}

}  // namespace

absl::string_view FormatOfSuite(absl::string_view format, absl::string_view command) {
  const Adapter* adapter = FindAdapter(format, command);
  return adapter == nullptr ? format : adapter->harness.format;
}

const Harness* FindHarness(absl::string_view format, absl::string_view command) {
  const Adapter* adapter = FindAdapter(format, command);
  return adapter != nullptr && adapter->can_narrow(command) ? &adapter->harness : nullptr;
}

}  // namespace perflab::formats
