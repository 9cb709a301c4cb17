#include "common/command/placeholders.h"
#include "common/output/quantity.h"
#include "common/system/process.h"
#include "common/text/escape.h"
#include "common/text/glob.h"
#include "common/text/windows_command_line.h"
#include "tests/support/testing.h"

namespace perflab::text {
namespace {

TEST(Glob, MatchesWholeNamesAndTakesBracketsAsTheyAre) {
  EXPECT_TRUE(GlobMatches("bm_sort/*", "BM_Sort/8"));
  EXPECT_TRUE(GlobMatches("test[a?]", "test[aé]"));
  EXPECT_FALSE(GlobMatches("Sort", "BM_Sort"));
  EXPECT_FALSE(GlobMatches("*a*a*a*a*a*a*a*a*b", std::string(2000, 'a')));
}

TEST(Escape, KeepsTextFromSteeringATerminalOrASpreadsheet) {
  EXPECT_EQ(Printable("a\x1b[2J\nb"), "a\\x1b[2J\\nb");
  EXPECT_EQ(EscapeCsv("=SUM(A1)"), "'=SUM(A1)");
  EXPECT_EQ(EscapeCsv("a,\"b\""), "\"a,\"\"b\"\"\"");
  EXPECT_EQ(WithoutFormulaGuard("'=SUM(A1)"), "=SUM(A1)");
}

TEST(QuantityText, KeepsFourDigitsInAFittingUnit) {
  EXPECT_EQ(output::QuantityText(31'712'345, "ns"), "31.71 ms");
  EXPECT_EQ(output::QuantityText(2100, "B"), "2.051 KiB");
  EXPECT_EQ(output::QuantityText(10'619'041'398, "B/s"), "10.6 GB/s");
  EXPECT_EQ(output::QuantityText(999'900, "B/s"), "1 MB/s");
  EXPECT_EQ(output::QuantityText(53'720, "MB/s"), "53.7 GB/s");
  EXPECT_EQ(output::QuantityText(1'250'000, "ops/s"), "1.25M ops/s");
}

TEST(Placeholders, AValueReachesTheCommandAsOneWordInAnyQuotes) {
  const std::string value = R"(a 'b' "c" $(echo d) `e` ; * \)";
  for (const char* shell : {"printf %s {x}", "printf %s \"{x}\"", "printf %s '{x}'"}) {
    v1::Command command;
    command.set_shell(shell);
    const command::ExpandedCommand expanded = command::Expand(command, {{"x", {value}}});
    const system::SpawnOptions spawn{
        .arguments = expanded.arguments,
        .environment = {expanded.environment.begin(), expanded.environment.end()}};
    EXPECT_EQ(test::Must(system::Capture(spawn, absl::Minutes(1))).out, value) << shell;
  }
}

TEST(Placeholders, LeavesTheShellsOwnBracesAlone) {
  EXPECT_EQ(command::ExpandText("${os} {os} {print}", {{"os", {"linux"}}}), "${os} linux {print}");
}

TEST(Windows, QuotesArgumentsForTheRuntimeAndForCmd) {
  EXPECT_EQ(
      *text::WindowsCommandLine({"a.exe", R"(C:\plain\)", R"(C:\with space\)", R"(say \"hi")", ""}),
      R"(a.exe C:\plain\ "C:\with space\\" "say \\\"hi\"" "")");
  EXPECT_THAT(
      text::WindowsCommandLine(text::CmdArguments(std::string(8200, 'x'))).status().message(),
      testing::HasSubstr("limit of 8191"));

  v1::Command command;
  command.set_shell("build {x}\r\n\n  run \"--name={x}\" {y}\n");
  const command::ExpandedCommand expanded =
      command::Expand(command, {{"x", {R"(a" & del *\)"}}, {"y", {"plain"}}}, command::Shell::kCmd);
  EXPECT_EQ(
      *text::WindowsCommandLine(expanded.arguments),
      R"(cmd.exe /d /v:off /s /c "build "%PERFLAB_WORD_0%"&& run "--name=%PERFLAB_WORD_1%" plain")");
  EXPECT_EQ(expanded.environment.at("PERFLAB_WORD_1"), R"(a"" & del *\\)");
}

}  // namespace
}  // namespace perflab::text
