// How the programs end.
#pragma once

#include <cstdio>
#include <exception>

#include "absl/status/status.h"
#include "common/text/escape.h"

namespace perflab {

constexpr int kExitDone = 0;
constexpr int kExitRegression = 1;
constexpr int kExitBadInput = 2;
constexpr int kExitLabFailure = 3;

// Prints the error, if there is one, and gives the exit status for it.
inline int ReportExit(const char* program, const absl::Status& status) {
  if (status.ok()) return kExitDone;
  std::fprintf(stderr, "%s: %s\n", program, text::PrintableLines(status.message()).c_str());
  return absl::IsInvalidArgument(status) || absl::IsNotFound(status) ? kExitBadInput
                                                                     : kExitLabFailure;
}

// Our code throws nothing, but the standard library may: out of memory, or a vanished folder.
template <typename Main>
int CatchAll(const char* program, const Main& main) {
  try {
    return main();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", program, error.what());
    return kExitLabFailure;
  }
}

}  // namespace perflab
