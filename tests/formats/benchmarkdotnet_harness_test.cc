#include "formats/harnesses/harness.h"
#include "tests/support/testing.h"

namespace perflab::formats {
namespace {

const Harness& DotNetHarness() { return *FindHarness("", "./b --exporters json --artifacts out"); }

TEST(BenchmarkDotNetNames, AListedGenericTypeIsTheOneThatIsReportedWithoutNamespaces) {
  for (const auto& [listed, reported] : std::map<std::string, std::string>{
           {"App.G<System.Byte[]>.Make", "App.G<Byte[]>.Make(Size: 1.5)"},
           {"App.G<Int32, App.Outer.Inner[,]>.Make", "App.G<Int32, Inner[,]>.Make"},
           {"App.G<System.Collections.Generic.List<System.Int32>[]>.Make", "App.G<List`1[]>.Make"},
           {"App.Outer.G<Map<Int32, System.String[]>>.Make",
            "App.Outer+G<Map<Int32, String[]>>.Make: Job"}}) {
    EXPECT_TRUE(DotNetHarness().produces(listed, reported)) << listed;
    EXPECT_TRUE(DotNetHarness().matches_glob(reported, listed)) << listed;
    EXPECT_FALSE(DotNetHarness().produces(listed, "App.G<Byte>.Make")) << listed;
  }
}

TEST(BenchmarkDotNetNames, AFailureInTheLogIsPutDownToItsMethod) {
  const std::vector<std::string> known = {"App.Text.Join", "App.MoreText.Join(N: 2)"};
  EXPECT_THAT(
      DotNetHarness().outcomes_in_log("Text.Join failed: not the driver's line\n"
                                      "perflab: Text.Join failed: System.Exception: a failed: b\n"
                                      "perflab: Text.'A title' failed: error CS0103: c\n",
                                      known),
      testing::ElementsAre(
          LoggedOutcome{.benchmark = "App.Text.Join", .cause = "System.Exception: a failed: b"},
          LoggedOutcome{.cause = "error CS0103: c"}));
}

}  // namespace
}  // namespace perflab::formats
