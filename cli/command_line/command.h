// What every command of the perflab program provides. Only parse.cc knows the flag library.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "common/status/status.h"
#include "common/system/exit_code.h"

namespace perflab::cli {

enum class Presence : uint8_t { kOptional, kRequired };

struct Flag {
  std::string names;  // "-b,--base", or a bare word for a positional argument.
  std::string value;  // What it takes: "REV". With "GLOB...", several may follow one flag.
  std::string help;
  // Holds the default until parsed. A number must be positive, unless it is a count of 32 bits.
  std::variant<bool*, std::string*, uint32_t*, uint64_t*, std::vector<std::string>*> target;
  Presence presence = Presence::kOptional;
};

using Flags = std::vector<Flag>;

inline Flags operator+(Flags first, const Flags& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

struct Usage {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;
  Flags flags;
};

class Command {
 public:
  virtual ~Command() = default;

  // The flags point into this object.
  virtual Usage Describe() = 0;

  // The exit status, or an error that decides it.
  virtual absl::StatusOr<int> Run() = 0;
};

// Parses the command line, runs the command that it names, and gives the exit status.
int ParseAndRun(const std::vector<std::unique_ptr<Command>>& commands, int count, char** arguments);

}  // namespace perflab::cli
