// Whether a quicker way of measuring a benchmark gives valid results. No I/O.
#pragma once

#include <cstdint>

#include "analyzer/pacing/benchmark_rounds.h"

namespace perflab::analyzer {

// How many short rounds a long one is compared with, and twice as many if it seems to disagree.
constexpr uint32_t kProbeRounds = 4;
// A check is at least this many times as long as what it checks, and a length grows by as much.
constexpr int kLengthStep = 4;

enum class Agreement : uint8_t { kNeedsCheck, kNeedsRounds, kAgrees, kDisagrees };

// Of the first rounds of this length, back to back, with long ones. It takes two of those to
// disagree, since one may have been disturbed.
Agreement AgreementOf(const BenchmarkRounds& rounds, const JobCriteria& criteria,
                      const model::PacedSuite& suite, absl::Duration length);

// The shortest that has been found to agree with a long one.
std::optional<absl::Duration> AgreedLength(const PacedBenchmark& benchmark);

// True if the harness itself shows the benchmark to wait, or to run threads.
bool ShowsWaiting(const BenchmarkRounds& rounds, const JobCriteria& criteria);

// True if its launches so far, on every arm, show that it does neither, and none at once has
// failed.
bool MayShareCore(const BenchmarkRounds& rounds, const JobCriteria& criteria,
                  const model::PacedSuite& suite);

}  // namespace perflab::analyzer
