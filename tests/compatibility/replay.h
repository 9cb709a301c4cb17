// Carries out a transcript's commands.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tests/compatibility/transcript.h"
#include "tests/end_to_end/world.h"

namespace perflab::test {

// Has a copy of one release's data. Commands run in bash, in the watched repository, with
// helpers.sh and with the release's folder as $RELEASE.
class Replay {
 public:
  // `programs` is a folder whose perflab and perflab-agent take the place of today's.
  explicit Replay(std::filesystem::path release, std::filesystem::path programs = {});

  // Throws if a command fails.
  std::vector<std::string> Answer(const Entry& entry);

  // Every command that fails, and whatever the others' answers have lost.
  std::vector<std::string> Breaks(const std::vector<Entry>& entries);

 private:
  // A line for sh that runs `command`.
  std::string Script(const std::string& command);

  std::filesystem::path release_;
  std::filesystem::path programs_;
  World world_;
  std::vector<Background*> started_;
  int scripts_ = 0;
};

}  // namespace perflab::test
