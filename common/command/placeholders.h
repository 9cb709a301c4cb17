// Fills in the {placeholders} of a suite's commands. Unknown ones, and the shell's own ${name},
// are left as they are.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "perflab/v1/lab.pb.h"

namespace perflab::command {

// Each word of a value becomes one argument, whatever characters it holds.
using PlaceholderValues = std::map<std::string, std::vector<std::string>>;

struct ExpandedCommand {
  std::vector<std::string> arguments;
  // Holds the words that are not plain, so that the shell never parses them.
  std::map<std::string, std::string> environment;
};

// What reads a command that is written as one string: /bin/sh or cmd.exe.
enum class Shell : uint8_t { kPosix, kCmd };

// The program and arguments that carry out `command`.
ExpandedCommand Expand(const v1::Command& command, const PlaceholderValues& values,
                       Shell shell = Shell::kPosix);

// For text that no shell will read. A value's words are joined with spaces.
std::string ExpandText(absl::string_view text, const PlaceholderValues& values);

// The command on one line, for people and for searching.
std::string TextOf(const v1::Command& command);

bool UsesPlaceholder(const v1::Command& command, absl::string_view placeholder);

}  // namespace perflab::command
