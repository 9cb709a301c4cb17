// Runs a real harness's benchmarks through a real lab.
#pragma once

#include <string>
#include <vector>

#include "tests/end_to_end/world.h"
#include "tests/harnesses/skip.h"

namespace perflab::test {

// Where `./dev harnesses` installs what Debian does not.
inline const std::string& Tools() {
  static const std::string tools = PERFLAB_SOURCE_DIR "/build-tools";
  return tools;
}

// The start of a command that compiles C++ against the libraries from conda-forge.
std::string CondaCompiler();

// The benchmarks are compiled once, into the home folder. They read the checkout, which is their
// working folder, to tell the sides apart: only the diff side has the file `marker`.
Outcome RunSides(const World& world, const std::string& suite, const std::string& marker,
                 const std::string& flags = "");

// Each was measured on both sides in every round.
void ExpectMeasured(const Outcome& run, const std::vector<std::string>& benchmarks);

// The benchmark's row has this status, and a message that holds `cause`.
void ExpectStatus(const Outcome& run, const std::string& benchmark, const std::string& status,
                  const std::string& cause);

// The job failed, and said why.
void ExpectFailureNaming(const Outcome& run, const std::string& cause);

// The values of `batch` that launch benchmarks singly, a few at a time, and whole.
inline std::vector<std::string> Batches() { return {"1", "3", "'all'"}; }

}  // namespace perflab::test

#define SKIP_WITHOUT_HARNESS(path) SKIP_UNLESS_INSTALLED(std::filesystem::exists(path), path)
