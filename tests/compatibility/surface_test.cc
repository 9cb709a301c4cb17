#include <algorithm>

#include "absl/strings/match.h"
#include "tests/compatibility/release.h"
#include "tests/compatibility/replay.h"

namespace perflab::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

void ExpectKept(const std::string& transcript) {
  for (const std::filesystem::path& release : Releases()) {
    const std::vector<Entry> entries = ParseTranscript(Contents(release / transcript));
    ASSERT_FALSE(std::ranges::all_of(entries, [](const Entry& one) { return one.answer.empty(); }))
        << release << " has no answers; run record.sh";
    Replay replay(release);
    for (const std::string& broken : replay.Breaks(entries))
      ADD_FAILURE() << release / transcript << ": " << broken;
  }
}

TEST(Released, CommandsAndFlagsAreStillThere) { ExpectKept("usage.txt"); }
TEST(Released, ActionsColumnsKeysAndVariablesStillWork) { ExpectKept("commands.txt"); }
TEST(Released, RoutesStillAnswer) { ExpectKept("routes.txt"); }
TEST(Released, StoreAndBackupSayWhatTheyDid) { ExpectKept("stored.txt"); }

// Replays the entries of the first release's transcript that mention one of `chosen`, with
// `program` replaced by a script in which $real is the true one.
Words BreaksWith(const std::string& program, const std::string& script,
                 const std::string& transcript, const Words& chosen) {
  const Scratch programs;
  const std::string start =
      "#!/bin/bash\nset -o pipefail\nreal=$(PATH=${PATH#*:} type -P ${0##*/})\n";
  permissions(programs.Write(program, start + script + "\nexec \"$real\" \"$@\"\n"),
              std::filesystem::perms::owner_all);
  const std::filesystem::path release = Releases().front();
  std::vector<Entry> entries = ParseTranscript(Contents(release / transcript));
  std::erase_if(entries, [&](const Entry& entry) {
    return std::ranges::none_of(
        chosen, [&](const std::string& text) { return absl::StrContains(entry.command, text); });
  });
  EXPECT_THAT(Replay(release).Breaks(entries), IsEmpty()) << "even without the script";
  return Replay(release, programs.path()).Breaks(entries);
}

// Passes the output of the commands that match `pattern` through sed.
std::string Editing(const std::string& pattern, const std::string& edit) {
  return absl::StrCat("[[ $* != ", pattern, R"( ]] || { "$real" "$@" | sed -E ')", edit,
                      "'; exit; }\n");
}

TEST(PlantedBreak, InACommandOrFlagIsNoticed) {
  const Words breaks = BreaksWith(
      "perflab",
      Editing("--help", "/^  cancel /d") + Editing("'compare --help'", "s/^  -t,--/  --/") +
          Editing("'logs --help'", "s/^  --follow /  --follow N /") +
          Editing("'runs --help'", "/^  --limit /d; s/^(  --project NAME) /\\1 REQUIRED /"),
      "usage.txt", {"usage perflab"});
  EXPECT_THAT(breaks,
              testing::IsSupersetOf(
                  {HasSubstr("of: cancel: argument-1"), HasSubstr("of: compare: -t --threshold"),
                   HasSubstr("of: logs: --follow switch"), HasSubstr("of: runs: --limit"),
                   HasSubstr("of: runs: --project value optional")}));
}

TEST(PlantedBreak, InTheAgentsCommandsFlagsOrVariablesIsNoticed) {
  EXPECT_THAT(
      BreaksWith("perflab-agent", Editing("--help", "/^  (doctor|--cpus) /d; s/_MAX_LOAD/_LOAD/"),
                 "usage.txt", {"perflab-agent"}),
      ElementsAre(HasSubstr("--cpus"), HasSubstr("PERFLAB_MAX_LOAD"), HasSubstr("doctor:")));
}

TEST(PlantedBreak, InAColumnIsNoticedInEachFormat) {
  EXPECT_THAT(BreaksWith("perflab", Editing("detect*", "s/ratio/quotient/"), "commands.txt",
                         {"perflab detect"}),
              ElementsAre(HasSubstr("lost ratio of: csv:"), HasSubstr("lost ratio of: json:")));
}

TEST(PlantedBreak, InAnActionAKeyOrAVariableIsNoticed) {
  const std::string script = R"(
      unset PERFLAB_LOG_FORMAT
      [[ $* != 'token revoke'* ]] || exit 2
      [[ $* != 'project configure'* ]] || { sed /^build_timeout/d "$4" >~/less.toml; set -- "${@:1:3}" ~/less.toml; })";
  EXPECT_THAT(
      BreaksWith("perflab", script, "commands.txt",
                 {"perflab up", "connection web", "sed 1q", "token revoke", "every-key", "=keys"}),
      ElementsAre(HasSubstr("sed 1q"), HasSubstr("token revoke"),
                  HasSubstr("build_timeout was \"600s\"")));
}

TEST(PlantedBreak, InAStoredValueIsNoticed) {
  EXPECT_THAT(BreaksWith("curl", Editing("*GetTracked*", "s/a new/an old/"), "stored.txt",
                         {"perflab up", "connection web", "GetTracked?project=imported"}),
              ElementsAre(HasSubstr("reason was \"a new network card\"")));
}

// Here curl stands in for a lab that has lost them, by asking for other paths.
TEST(PlantedBreak, InARouteIsNoticed) {
  const std::string script = R"(
      set -- "${@/%\/fleet//gone}"
      set -- "${@/\/ListAlerts//Gone}")";
  EXPECT_THAT(BreaksWith("curl", script, "routes.txt",
                         {"perflab up", "connection web", "for page", "api_routes"}),
              ElementsAre(HasSubstr("of: /fleet 200"), HasSubstr("Tracking/ListAlerts")));
}

TEST(Transcript, AdditionsAreNoLoss) {
  EXPECT_THAT(Losses({.kind = "words", .answer = {"run: --base value"}},
                     {"run: --new switch", "run: -b --base value optional"}),
              IsEmpty());
  EXPECT_THAT(Losses({.kind = "values", .answer = {R"({"a":[1,3]})", R"({"a":[]})"}},
                     {R"({"b":0})", R"({"b":0,"a":[1,2,3]})", R"({"a":[4]})"}),
              IsEmpty());
}

TEST(Transcript, ALostChangedOrMovedRowIsALoss) {
  const Entry released = {.kind = "values", .answer = {R"({"a":1})", R"({"a":2})"}};
  EXPECT_THAT(Losses(released, {R"({"a":1})"}), ElementsAre(R"(rows lacks {"a":2})"));
  EXPECT_THAT(Losses(released, {R"({"a":1})", R"({"a":"2"})"}),
              ElementsAre(R"(rows[1].a was 2, and is "2")"));
  EXPECT_THAT(Losses(released, {R"({"a":2})", R"({"a":1})"}), testing::SizeIs(1));
}

TEST(Transcript, AnUnknownKindIsRefused) {
  EXPECT_THROW(ParseTranscript("colums perflab runs\n"), std::runtime_error);
}

}  // namespace
}  // namespace perflab::test
