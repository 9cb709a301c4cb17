// A history file: a row for each benchmark, revision and value, or github-action-benchmark's
// data.js. No I/O.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "formats/core/result.h"

namespace perflab::formats {

struct History {
  enum class Order : uint8_t { kDates, kNumbers, kRows };

  struct Revision {
    std::string name;
    std::optional<absl::Time> date;
  };
  // Either name is empty if the file gives none.
  struct Platform {
    std::string machine;
    std::string configuration;
  };
  struct Value {
    uint32_t revision = 0;
    double value = 0;
  };
  struct Series {
    std::string benchmark;
    std::string metric;
    std::string unit;
    Direction direction = Direction::kLowerIsBetter;
    uint32_t platform = 0;
    std::vector<Value> values;  // By revision, which may have several. Finite, and never none.
  };

  Order order = Order::kRows;
  // With kRows, why the order across series is a guess. Within each series it never is.
  absl::Status ambiguity;
  std::vector<Revision> revisions;  // Oldest first.
  std::vector<Platform> platforms;
  std::vector<Series> series;
  std::map<std::pair<uint32_t, uint32_t>, Facts> facts;  // By platform and revision, where stated.
  std::vector<std::string> warnings;
};

// Every error is InvalidArgument, and names the file, line and cause.
absl::StatusOr<History> ReadHistory(const std::string& path, std::string bytes);

}  // namespace perflab::formats
