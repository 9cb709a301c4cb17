// Reads what Callgrind and perf stat write. No I/O.

#pragma once

#include <map>
#include <optional>
#include <string>
#include "absl/strings/string_view.h"

namespace perflab::analyzer {

struct Profile {
  struct Function {
    double instructions = 0;  // Its own, without those of what it calls.
    std::string symbol;       // Empty if it has none.
    std::string file;
  };

  // Adds a file that Callgrind wrote with --compress-strings=no.
  void Add(absl::string_view callgrind);
  void Scale(double factor);

  std::map<std::string, Function> functions;  // By demangled name.
  double instructions = 0;
  double heap_calls = 0;  // To malloc and its kin.
};

struct Counters {
  double instructions = 0;
  double cpu_ns = 0;
};

// From `perf stat -x';'` in any locale, or from `-x,`. Empty if it counted no instructions.
std::optional<Counters> ParseCounters(absl::string_view csv);

}  // namespace perflab::analyzer
