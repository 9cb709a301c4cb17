#include <iostream>
#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "cli/client/connection_flag.h"
#include "cli/command_line/console.h"
#include "cli/command_line/flag_values.h"
#include "cli/commands/commands.h"
#include "common/system/os.h"

namespace perflab::cli {
namespace {

class SecretCommand : public Command {
 public:
  Usage Describe() override {
    return {
        "secret",
        "Set, list or delete a project's secrets, for repositories, fetch commands and filing",
        {"perflab secret set FEED_TOKEN --project runtime < token.txt",
         "perflab secret set GIT --project runtime --url https://example.com/team/ < token.txt"},
        Flags{{"action", "ACTION", "set (from standard input), list or delete", &action_,
               Presence::kRequired},
              {"name", "NAME", "The secret's name, as an environment variable's",
               secret_.mutable_name()},
              {"--project", "NAME", "The project", secret_.mutable_project(), Presence::kRequired},
              {"--url", "URL",
               "Make it the login for repositories, or a code host's API, under this URL",
               secret_.mutable_url()}} +
            format_.flags() + connection_.flags()};
  }

  absl::StatusOr<int> Run() override {
    enum class Action : uint8_t { kSet, kList, kDelete };
    ASSIGN_OR_RETURN(const Action action, ParseChoice<Action>("action", action_,
                                                              {{"set", Action::kSet},
                                                               {"list", Action::kList},
                                                               {"delete", Action::kDelete}}));
    ASSIGN_OR_RETURN(const LabClient lab, connection_.Connect());
    if (action == Action::kList) return List(lab);
    if (action == Action::kSet) {
      // Never from the command line, which other users and the shell's history can see.
      if (system::IsTerminal(system::Stream::kInput)) Say("Type the value, then Enter and Ctrl-D.");
      constexpr absl::string_view kByteOrderMark = "\xEF\xBB\xBF";
      const std::string typed(std::istreambuf_iterator<char>(std::cin), {});
      secret_.set_value(std::string(
          absl::StripTrailingAsciiWhitespace(absl::StripPrefix(typed, kByteOrderMark))));
      if (secret_.value().empty() || text::ValidUtf8(typed) != typed)
        return BadInput("give the secret's value on standard input, as UTF-8 text");
    }
    RETURN_IF_ERROR(lab.controller().Call(&AdminStub::SetSecret, secret_).status());
    Say(action == Action::kSet ? "Stored " : "Deleted ", secret_.name(), ".");
    return kExitDone;
  }

 private:
  absl::StatusOr<int> List(const LabClient& lab) const {
    ASSIGN_OR_RETURN(const output::Destination destination, format_.Destination());
    v1::ListSecretsRequest request;
    request.set_project(secret_.project());
    ASSIGN_OR_RETURN(const v1::ListSecretsResponse listed,
                     lab.controller().Call(&AdminStub::ListSecrets, request));
    output::Sheet sheet(destination, {{"name", "Secret"}, {"url", "URL"}});
    for (const v1::Secret& secret : listed.secrets()) sheet.Add({{secret.name()}, {secret.url()}});
    sheet.Finish();
    return kExitDone;
  }

  FormatFlag format_;
  ConnectionFlag connection_;
  v1::Secret secret_;
  std::string action_;
};

}  // namespace

std::unique_ptr<Command> NewSecret() { return std::make_unique<SecretCommand>(); }

}  // namespace perflab::cli
