// What some platforms have in common, in words.
#pragma once

#include <span>
#include <string>

#include "perflab/v1/matrix.pb.h"

namespace perflab::analyzer::release {

// Whether a platform shows a change. Where several benchmarks disagree, the greatest value counts.
enum class Affected : uint8_t { kNotCompared, kNo, kPerhaps, kYes };

// "arm64 only", "2 of 3 Linux only", "all but m3". It says "only" if every other platform that
// compared it is sure. Empty if none shows it. `affected` has one for each platform.
std::string AffectedPlatformsText(const v1::Matrix& matrix, std::span<const Affected> affected);

// "Windows arm64". Empty if the results tell neither.
std::string SystemAndArchitecture(const v1::Platform& platform);

}  // namespace perflab::analyzer::release
