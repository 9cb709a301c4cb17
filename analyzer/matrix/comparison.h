// What a matrix is made from, whether that came from a lab or from files.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "perflab/v1/matrix.pb.h"

namespace perflab::analyzer {

// Indexes whatever there is one of for each side.
constexpr size_t kBase = 0;
constexpr size_t kDiff = 1;

template <typename T>
using BySide = std::array<T, 2>;

// Launches that may be judged together.
struct LaunchSet {
  bool has_both_sides() const { return !launches[kBase].empty() && !launches[kDiff].empty(); }

  // The job that measured the sides back to back, if one did.
  std::optional<v1::Job> job;
  BySide<std::vector<const v1::Launch*>> launches;
  bool adaptive = false;  // As in its run.
};

struct PlatformResults {
  v1::Platform platform;
  std::vector<LaunchSet> paired;  // Newest first.
  LaunchSet unpaired;
};

// A series' values, oldest first. Empty if there is none. It is called from several threads.
using SeriesValues = std::function<std::vector<double>(const v1::Platform&, const v1::Subject&)>;

// Refers to launches, which must outlive it.
struct Comparison {
  v1::Matrix heading;  // With the sides and complete options, and any notes so far.
  std::map<uint32_t, v1::Subject> subjects;
  std::vector<PlatformResults> platforms;
  // To name a row after, if a job ended before anything was measured anywhere.
  std::vector<std::string> suites;
  SeriesValues history;  // May be null.
};

}  // namespace perflab::analyzer
