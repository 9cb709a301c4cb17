#include "cli/command_line/arm_flags.h"
#include "cli/result_files/folder_pairing.h"
#include "tests/support/testing.h"

namespace perflab::cli {
namespace {

using testing::ElementsAre;

std::vector<std::string> Paired(const std::set<std::string>& names,
                                const std::vector<std::string>& texts) {
  std::vector<std::string> found;
  for (const PairedEntry& entry : PairEntries(names, texts)) {
    found.push_back(
        absl::StrCat(entry.machine, " ", texts[entry.side], entry.has_partner ? "" : " alone"));
  }
  return found;
}

TEST(Pairing, NamesTheMachineByWhatIsLeft) {
  EXPECT_THAT(Paired({"m1-base", "m1-diff", "notes"}, {"base", "diff"}),
              ElementsAre("m1 base", "m1 diff"));
  EXPECT_THAT(Paired({"old_pi.zip", "new_pi"}, {"old", "new"}), ElementsAre("pi new", "pi old"));
  EXPECT_THAT(Paired({"a-old-b", "a-new-b.tar.gz"}, {"old", "new"}),
              ElementsAre("a-b new", "a-b old"));
}

TEST(Pairing, IsNotMisledByTheTextElsewhereInAName) {
  EXPECT_THAT(Paired({"database-base", "database-diff"}, {"base", "diff"}),
              ElementsAre("database base", "database diff"));
  EXPECT_THAT(Paired({"m-v1", "m-v1.1"}, {"v1", "v1.1"}), ElementsAre("m v1", "m v1.1"));
}

TEST(Pairing, KeepsAMachineWithOneSideAndNeverMergesTwo) {
  EXPECT_THAT(Paired({"m2-diff"}, {"base", "diff"}), ElementsAre("m2 diff alone"));
  EXPECT_THAT(Paired({"m-base", "m_diff"}, {"base", "diff"}),
              ElementsAre("m-* base alone", "m_* diff alone"));
}

std::vector<std::string> ArmNames(const ArmFlags& flags) {
  std::vector<std::string> names;
  for (const v1::Arm& arm : test::Must(flags.Arms()))
    names.push_back(arm.revision().name() + ":" + arm.configuration());
  return names;
}

TEST(Arms, CombineRevisionsAndConfigurations) {
  EXPECT_THAT(ArmNames({.base = "a", .diffs = {"b", "c"}}), ElementsAre("a:", "b:", "c:"));
  EXPECT_THAT(ArmNames({.revision = "a"}), ElementsAre("a:"));
  EXPECT_THAT(
      ArmNames({.revision = "a", .base_configuration = "x", .diff_configurations = {"y", "z"}}),
      ElementsAre("a:x", "a:y", "a:z"));
  EXPECT_FALSE(ArmFlags{.base = "a"}.Arms().ok());
  EXPECT_FALSE((ArmFlags{.base = "a", .diffs = {"b"}, .revision = "c"}.Arms().ok()));
}

}  // namespace
}  // namespace perflab::cli
