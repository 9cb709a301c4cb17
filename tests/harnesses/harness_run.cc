#include "tests/harnesses/harness_run.h"

#include "absl/strings/str_cat.h"

namespace perflab::test {
namespace {

// The first round is planned apart from the rest.
constexpr int kRounds = 2;

std::vector<Json> TimeRowsOf(const Outcome& run, const std::string& benchmark) {
  std::vector<Json> rows;
  for (const Json& row : run.Rows()) {
    if (row["benchmark"] == benchmark && row["metric"] == "time") rows.push_back(row);
  }
  return rows;
}

}  // namespace

std::string CondaCompiler() {
  const std::string root = "'" + Tools() + "/harnesses'";
  return absl::StrCat("c++ -I", root, "/include -L", root, "/lib -Wl,-rpath,", root, "/lib ");
}

Outcome RunSides(const World& world, const std::string& suite, const std::string& marker,
                 const std::string& flags) {
  world.Shell("rm -f *.marker");
  world.Commit({{"perflab.toml", ProjectWith(suite)}});
  world.Commit({{marker, ""}});
  return world.Perflab(absl::StrCat("run --local --base HEAD~1 --diff HEAD --format json --rounds ",
                                    kRounds, " ", flags));
}

void ExpectMeasured(const Outcome& run, const std::vector<std::string>& benchmarks) {
  for (const std::string& benchmark : benchmarks) {
    const std::vector<Json> rows = TimeRowsOf(run, benchmark);
    ASSERT_EQ(rows.size(), 1) << benchmark << " in " << run.out << run.err;
    EXPECT_EQ(rows[0]["status"], "ok") << rows[0] << run.err;
    EXPECT_EQ(rows[0]["base_count"], kRounds) << rows[0] << run.err;
    EXPECT_EQ(rows[0]["diff_count"], kRounds) << rows[0] << run.err;
  }
}

void ExpectStatus(const Outcome& run, const std::string& benchmark, const std::string& status,
                  const std::string& cause) {
  const std::vector<Json> rows = TimeRowsOf(run, benchmark);
  ASSERT_EQ(rows.size(), 1) << benchmark << " in " << run.out << run.err;
  EXPECT_EQ(rows[0]["status"], status) << rows[0] << run.err;
  EXPECT_THAT(rows[0]["message"].dump(), testing::HasSubstr(cause)) << benchmark;
}

void ExpectFailureNaming(const Outcome& run, const std::string& cause) {
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.err, testing::HasSubstr(cause));
}

}  // namespace perflab::test
