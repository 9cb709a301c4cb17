#include <CLI/CLI.hpp>
#include <iostream>
#include <span>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "cli/command_line/command.h"
#include "common/text/escape.h"
#include "common/text/suggest.h"

namespace perflab::cli {
namespace {

constexpr const char* kProgram = "perflab";

CLI::Option* AddOption(CLI::App& app, const Flag& flag, bool* target) {
  return app.add_flag(flag.names, *target, flag.help);
}

CLI::Option* AddOption(CLI::App& app, const Flag& flag, std::string* target) {
  return app.add_option(flag.names, *target, flag.help)->capture_default_str();
}

CLI::Option* AddOption(CLI::App& app, const Flag& flag, std::vector<std::string>* target) {
  CLI::Option* option = app.add_option(flag.names, *target, flag.help);
  if (option->get_positional()) return option;
  const bool takes_several = absl::EndsWith(flag.value, "...");
  return option->allow_extra_args(takes_several);
}

// CLI11 would read 010 as octal.
template <typename Number>
CLI::Option* AddOption(CLI::App& app, const Flag& flag, Number* target) {
  constexpr Number kLeast = std::is_same_v<Number, uint64_t> ? 1 : 0;
  const auto store = [target, name = flag.names](const std::string& text) {
    if (absl::SimpleAtoi(text, target) && (kLeast == 0 || *target > 0)) return;
    throw CLI::ValidationError(
        name, absl::StrCat(text::Quoted(text), " is not a whole number from ", kLeast, " up"));
  };
  CLI::Option* option = app.add_option_function<std::string>(flag.names, store, flag.help);
  return *target == 0 ? option : option->default_str(std::to_string(*target));
}

// The name of a file or of a git branch may be any bytes.
CLI::Validator Utf8Validator(const Flag& flag) {
  const bool any_bytes =
      std::ranges::any_of(std::array{"DIR", "FILE", "PATH", "REV"},
                          [&](const char* kind) { return flag.value.starts_with(kind); });
  return {[any_bytes](const std::string& value) {
            if (any_bytes || text::ValidUtf8(value) == value) return std::string();
            return text::Quoted(value) +
                   " is not UTF-8; check the terminal's or the script's encoding";
          },
          ""};
}

CLI::App* AddCommand(CLI::App& program, const Usage& usage, std::span<char*> arguments) {
  CLI::App* app = program.add_subcommand(usage.name, usage.summary);
  // Adding the flags of every command would double the time that the program takes to start.
  if (std::ranges::count(arguments, usage.name) == 0) return app;
  for (const Flag& flag : usage.flags) {
    std::visit([&](auto* target) { return AddOption(*app, flag, target); }, flag.target)
        ->check(Utf8Validator(flag))
        ->type_name(std::string(absl::StripSuffix(flag.value, "...")))
        ->required(flag.presence == Presence::kRequired);
  }
  return app->footer(absl::StrCat(usage.examples.size() == 1 ? "Example" : "Examples", ":\n  ",
                                  absl::StrJoin(usage.examples, "\n  ")));
}

// A misspelt name is the likelier fault, though CLI11 first reports what is missing because of it.
absl::Status UsageError(CLI::App& program, const CLI::ParseError& error) {
  const bool chosen = !program.get_subcommands().empty();
  CLI::App& app = chosen ? *program.get_subcommands().front() : program;
  std::vector<std::string> known;
  for (const CLI::App* command : app.get_subcommands({})) known.push_back(command->get_name());
  for (const CLI::Option* option : app.get_options()) {
    if (chosen && option->nonpositional()) known.push_back(option->get_name());
  }
  std::string cause = error.what();
  if (const std::vector<std::string> extra = program.remaining(true); !extra.empty()) {
    const std::string name = extra.front().substr(0, extra.front().find('='));
    if (chosen && !absl::StartsWith(name, "-")) {
      cause = "unexpected argument " + text::Quoted(extra.front());
    } else {
      cause = absl::StrCat("unknown ", chosen ? "flag " : "command ", text::Quoted(name), "; ",
                           text::Suggest(name, known));
    }
  }
  return BadInput(cause, "\nSee `perflab ", chosen ? app.get_name() + " " : "", "--help`.");
}

}  // namespace

int ParseAndRun(const std::vector<std::unique_ptr<Command>>& commands, int count,
                char** arguments) {
  CLI::App program("A performance lab: is this change slower, and where?", kProgram);
  program.set_version_flag("--version", "perflab " PERFLAB_VERSION);
  program.require_subcommand(0, 1);
  program.footer(
      "Examples:\n  perflab init && perflab run --local --base HEAD~1 --diff HEAD\n"
      "  perflab compare --base before.json --diff after.json");
  program.get_formatter()->column_width(34);
  std::vector<CLI::App*> apps;
  apps.reserve(commands.size());
  for (const auto& command : commands)
    apps.push_back(AddCommand(program, command->Describe(), std::span(arguments, count)));
  try {
    program.parse(count, arguments);
  } catch (const CLI::Success& help) {
    return program.exit(help);
  } catch (const CLI::ParseError& error) {
    return ReportExit(kProgram, UsageError(program, error));
  }
  for (size_t at = 0; at < commands.size(); ++at) {
    if (!apps[at]->parsed()) continue;
    const absl::StatusOr<int> exit_status = commands[at]->Run();
    if (!exit_status.ok()) return ReportExit(kProgram, exit_status.status());
    if (std::cout.flush()) return *exit_status;
    return ReportExit(kProgram, Failure("cannot write to standard output; is the disk full?"));
  }
  std::cerr << program.help();
  return kExitBadInput;
}

}  // namespace perflab::cli
