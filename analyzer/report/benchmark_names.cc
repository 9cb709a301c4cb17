#include "analyzer/report/benchmark_names.h"

#include <algorithm>

#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"

namespace perflab::analyzer {

std::string ClassOf(const std::string& benchmark) {
  const std::string name = benchmark.substr(0, benchmark.find_first_of("([< "));
  const size_t slash = name.find('/');
  size_t end = name.rfind("::");
  if (end == std::string::npos) end = std::min(name.rfind('.', slash), slash);
  if (end == std::string::npos) return "";
  const bool has_method = name.find_first_not_of(".:/", end) != std::string::npos;
  return has_method ? name.substr(0, end) : "";
}

std::string NamespaceOf(const std::string& benchmark) {
  constexpr size_t kNone = std::string::npos;
  std::string name = benchmark.substr(0, benchmark.find_first_of("([< "));
  if (const size_t scope = name.rfind("::"); scope != kNone) return name.substr(0, scope);
  if (const size_t go = name.find(".Benchmark");
      go != kNone && name.find('.', go + 1) >= name.find('/', go)) {
    return name.substr(0, go);
  }
  name.resize(std::min(name.size(), name.find('/')));
  const size_t method = name.rfind('.');
  if (method == kNone || method == 0) return "";
  return name.substr(0, std::min(method, name.rfind('.', method - 1)));
}

std::string FamilyOf(const std::string& benchmark) {
  std::string owner = ClassOf(benchmark);
  if (!owner.empty()) return owner;
  absl::string_view name = benchmark;
  // Harnesses' customs put these before every name.
  for (const char* prefix : {"BM_", "Benchmark_", "benchmark_", "bench_", "test_", "time_"})
    absl::ConsumePrefix(&name, prefix);
  return std::string(name.substr(0, name.find_first_of("_-([<: ", 1)));
}

}  // namespace perflab::analyzer
