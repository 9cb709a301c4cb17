#include "analyzer/hosts/comment_command.h"

#include "absl/strings/str_join.h"
#include "analyzer/hosts/markdown.h"
#include "tests/support/protos.h"
#include "tests/support/testing.h"

namespace perflab::analyzer {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Cases = std::vector<std::pair<std::string, std::string>>;

// What it asks for, the error, or "nothing".
std::string Parsed(const std::string& comment) {
  const auto command = ParseCommentCommand(comment);
  if (!command) return "nothing";
  if (!command->ok()) return "error: " + test::ErrorOf(*command);
  return (*command)->asked.ShortDebugString() + (*command)->commit;
}

TEST(CommentCommand, ReadsWhatPeopleAndTheirEditorsType) {
  const std::string usual = R"(selector: "arch=arm64" filters: "Sort*")";
  for (const char* comment :
       {"/perflab run 'Sort*' on arch=arm64", "/perflab run Sort* on arch=arm64",
        "/perflab run \"Sort*\" on 'arch=arm64'", "/perflab run `Sort*` on `arch=arm64`",
        "/perflab run \u2018Sort*\u2019 on arch=arm64",
        "/perflab run \u2019Sort*\u2019 on arch=arm64",
        "/perflab run \u201cSort*\u201d on arch=arm64",
        "/perflab run \u201eSort*\u201c on arch=arm64", "/PerfLab RUN 'Sort*' On arch=arm64",
        "/perflab run Sort\\* on arch=arm64", "  /perflab\u00a0run\t'Sort*'  on arch=arm64  ",
        "/perflab run on arch=arm64 'Sort*'",
        "Is Sort<predicate> slower?\r\n/perflab run 'Sort*' on arch=arm64\r\nLet us see.",
        "> Slower?\n\n```\nlog\n```\n<!-- a -->\n/perflab run 'Sort*' on arch=arm64"})
    EXPECT_EQ(Parsed(comment), usual) << comment;
}

TEST(CommentCommand, TakesSeveralPatternsAndEachOption) {
  for (const auto& [words, asked] : Cases{
           {"", ""},
           {"a, b 'c d', \"it's\"", R"(filters: "a" filters: "b" filters: "c d" filters: "it\'s")"},
           {"'on' `a\\*`", R"(filters: "on" filters: "a\\*")"},
           {"on os=linux, !old on 'processor=AMD *'",
            R"(selector: "os=linux,!old,processor=AMD *")"},
           {"suite a suite b configuration 'c d' rounds 12",
            R"(suites: "a" suites: "b" configurations: "c d" rounds: 12)"},
           {"at 0123ABCdef", "0123abcdef"}})
    EXPECT_EQ(Parsed("/perflab run " + words), asked) << words;
}

TEST(CommentCommand, IsNotInWhatIsQuotedShownOrTheLabsOwn) {
  for (const char* comment :
       {"", "Try /perflab run", "/perflabs run", "`/perflab run`", "> /perflab run",
        "> You wrote:\n/perflab run", ">>>\n\n/perflab run\n>>>", "```\n/perflab run\n```",
        "~~~sh\r\n/perflab run\r\n~~~", "````\n```\n/perflab run\n````", "```\n\n/perflab run",
        "```\n    ```\n/perflab run\n```", "    /perflab run", "\t/perflab run", "- /perflab run",
        "<!--\n/perflab run\n-->", "<PRE>\n/perflab run\n</PRE>",
        "<blockquote>\n\n/perflab run\n</blockquote>", "<!-- perflab 0123 -->\n/perflab run"})
    EXPECT_EQ(Parsed(comment), "nothing") << comment;
}

TEST(CommentCommand, SaysWhatIsWrong) {
  for (const auto& [words, error] :
       Cases{{"", "the only command"},
             {"help", "the only command"},
             {"run 'Sort*", "is not closed"},
             {"run 'a'b", "a space must follow"},
             {"run ''", "nothing between"},
             {"run on processor=\"AMD EPYC\"", "whole word in quotes"},
             {"run on", "nothing follows \"on\""},
             {"run on arch=", "cannot read \"arch=\""},
             {"run on arch=arm64 os=linux", "cannot place \"os=linux\""},
             {"run --filter a", "there are no flags"},
             {"run '-rf'", "cannot start as \"-rf\""},
             {"run @options", "cannot start as"},
             {"run rounds 0", "from 1 to 200"},
             {"run rounds 201", "from 1 to 200"},
             {"run rounds 1 rounds 2", "given twice"},
             {"run at main", "a commit's hash"},
             {"run at 012345", "a commit's hash"},
             {"run a\x1b[0m", "control character"},
             {"run a\n/perflab run b", "one command"}})
    EXPECT_THAT(Parsed("/perflab " + words), HasSubstr(error)) << words;
}

TEST(CommentCommand, HasLimits) {
  const auto with = [](size_t count, size_t length) {
    return Parsed("/perflab run " +
                  absl::StrJoin(std::vector(count, std::string(length, 'a')), " "));
  };
  EXPECT_THAT(with(20, 1), testing::StartsWith("filters"));
  EXPECT_EQ(with(21, 1), "error: a command has at most 20 patterns");
  EXPECT_THAT(with(1, 987), testing::StartsWith("filters"));
  EXPECT_EQ(with(1, 988), "error: a command has at most 1000 bytes");
}

TEST(CommentCommand, IsShownAsACommandThatAsksTheSame) {
  const std::string comment = R"(/perflab run "it's" `'a"` on x suite s configuration c rounds 3)";
  EXPECT_EQ(Parsed(CommandTextOf(test::Must(*ParseCommentCommand(comment)).asked)),
            Parsed(comment));
  EXPECT_EQ(CommandTextOf(test::Must(*ParseCommentCommand("/perflab run at 0123456")).asked), "");
}

TEST(CommentCommand, StaysOnTheWatchsMachinesAndHidesShellSyntaxFromSuitesThatTakePatterns) {
  auto watched = test::Proto<v1::RunRequest>(
      "selector: 'pool=public' filters: 'a' suites: 'fast' configurations: 'gcc' rounds: 5");
  const auto asked = test::Proto<v1::RunRequest>(
      "selector: 'arch=arm64' filters: 'F<int>(a: $x)*' suites: 'slow'");
  EXPECT_EQ(NarrowedRequest(watched, asked).ShortDebugString(),
            R"(suites: "slow" configurations: "gcc" selector: "pool=public,arch=arm64" )"
            R"(filters: "F<int>(a: $x)*")");
  (*watched.mutable_config()->add_suites()->mutable_run()->mutable_by_os())[""].set_shell(
      "ssh board bench {filter}");
  EXPECT_THAT(NarrowedRequest(watched, asked).filters(), ElementsAre("F?int??a:??x?*"));
}

TEST(EscapeForGitLab, LeavesNoQuickActionOrReferenceAndSparesLinksAndCode) {
  for (const auto& [markdown, escaped] : Cases{
           {"/close\na/b\n\r/merge", "\\/close\na/b\n\\/merge"},
           {"````\n/close !1\n```\n/merge\n````\n!1", "````\n /close !1\n```\n /merge\n````\n\\!1"},
           {"o/r!12 %v1 %\"a b\" &amp;3", R"(o/r\!12 \%v1 \%"a b" &amp;&#8203;3)"},
           {R"(a\\!1 \](!1))", R"(a\\\!1 \](\!1))"},
           {"5% ![a](https://h/?b=f%28a%20b) <!-- c -->",
            "5% ![a](https://h/?b=f%28a%20b) <!-- c -->"}}) {
    EXPECT_EQ(EscapeForGitLab(markdown), escaped);
    EXPECT_EQ(EscapeForGitLab(escaped), escaped);
  }
}

}  // namespace
}  // namespace perflab::analyzer
