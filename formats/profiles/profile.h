// A benchmark's costs by stack and by line, from any profiler. No I/O.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace perflab::profiles {

enum CostKind : uint8_t {
  kInstructions,
  kFirstLevelMisses,  // Of the first-level caches.
  kLastLevelMisses,   // Of the last-level cache.
  kMispredictions,
  kKernelNs,  // In system calls, on the processor.
  kWaitingNs,
  kTimeNs,  // From samples, waiting included.
  kCostKinds,
};

struct Costs : std::array<double, kCostKinds> {
  Costs() : array() {}
  Costs& operator+=(const Costs& other);
  Costs& operator-=(const Costs& other);
  Costs& operator*=(double factor);
};

// Of a function that is not a library's.
struct CodeLocation {
  std::string function;
  std::string file;  // As the profiler gave it. Empty if it is not known.
  uint32_t line = 0;
  uint64_t address = 0;

  auto operator<=>(const CodeLocation&) const = default;
};

using Stack = std::vector<std::string>;  // Functions' names, the outermost first.

struct Profile {
  struct Function {
    std::string symbol;    // As the linker knows it, if it does.
    std::string object;    // The program or library that has it.
    bool library = false;  // Of the system, of a language's runtime or of the harness.
  };

  bool IsLibrary(const std::string& function) const;
  // The innermost function that is not a library's, or else the innermost.
  const std::string& InnermostUserFunction(const Stack& stack) const;
  Costs Total() const;
  void Scale(double factor);
  // Gives everything a time, which adds up to `whole_ns`, by its share of the cost `by`.
  void DistributeTime(double whole_ns, CostKind by);

  std::map<std::string, Function> functions;
  std::map<Stack, Costs> stacks;            // None is empty.
  std::map<CodeLocation, Costs> locations;  // Including the libraries called from there.
  std::map<CodeLocation, double> executed;  // How often, by function and address alone.
  bool addresses_are_offsets = false;       // From their function's start.
  double heap_calls = 0;                    // To malloc and the like.
  double samples = 0;                       // 0 if it was not sampled.
};

}  // namespace perflab::profiles
