// The commands that a build without the server leaves out. Each is defined in the file of its name.
#pragma once

#include "cli/command_line/command.h"

namespace perflab::cli {

std::unique_ptr<Command> NewAnalyzer();
std::unique_ptr<Command> NewController();
std::unique_ptr<Command> NewRestore();
std::unique_ptr<Command> NewSalvage();
std::unique_ptr<Command> NewUp();

}  // namespace perflab::cli
