#include "common/command/placeholders.h"
#include "common/output/quantity.h"
#include "common/system/process.h"
#include "common/text/escape.h"
#include "common/text/glob.h"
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

TEST(Quantity, KeepsFourDigitsInAFittingUnit) {
  EXPECT_EQ(output::Quantity(31'712'345, "ns"), "31.71 ms");
  EXPECT_EQ(output::Quantity(2100, "B"), "2.051 KiB");
}

TEST(Placeholders, AValueReachesTheCommandAsOneWordInAnyQuotes) {
  const std::string value = R"(a 'b' "c" $(echo d) `e` ; * \)";
  for (const char* shell : {"printf %s {x}", "printf %s \"{x}\"", "printf %s '{x}'"}) {
    v1::Command command;
    command.set_shell(shell);
    const command::Expanded expanded = command::Expand(command, {{"x", {value}}});
    const system::Spawn spawn{
        .arguments = expanded.arguments,
        .environment = {expanded.environment.begin(), expanded.environment.end()}};
    EXPECT_EQ(test::Must(system::Capture(spawn, absl::Minutes(1))).out, value) << shell;
  }
}

TEST(Placeholders, LeavesTheShellsOwnBracesAlone) {
  EXPECT_EQ(command::ExpandText("${os} {os} {print}", {{"os", {"linux"}}}), "${os} linux {print}");
}

}  // namespace
}  // namespace perflab::text
