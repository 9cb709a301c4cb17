#include <algorithm>
#include <csignal>
#include <set>

#include "absl/strings/match.h"
#include "agent/spool.h"
#include "controller/store/keys.h"
#include "perflab/v1/controller.pb.h"
#include "tests/compatibility/messages.h"
#include "tests/compatibility/raw_store.h"
#include "tests/compatibility/release.h"

namespace perflab::test {
namespace {

std::vector<v1::SpoolEntry> SpooledIn(const World& world) {
  std::vector<v1::SpoolEntry> all;
  for (const std::filesystem::path& agent : FilesIn(world / "agents")) {
    const size_t files = FilesIn(agent / "spool").size();
    const auto entries = Must(agent::FolderSpool(agent / "spool").Load());
    EXPECT_EQ(entries.size(), files) << agent;
    for (const auto& [number, entry] : entries) all.push_back(entry);
  }
  return all;
}

TEST(ReleasedSpool, HasEveryKindOfReportAndEachIsReadWhole) {
  for (const std::filesystem::path& release : Releases()) {
    SCOPED_TRACE(release);
    const World world;
    Unpack(release, world);
    std::set<std::string> kinds;
    for (const v1::SpoolEntry& entry : SpooledIn(world)) {
      EXPECT_THAT(TypesWithUnknowns(entry), testing::IsEmpty());
      std::vector<const google::protobuf::FieldDescriptor*> fields;
      v1::Report::GetReflection()->ListFields(entry.report(), &fields);
      for (const auto* field : fields) kinds.insert(field->name());
      kinds.insert(v1::StepTag::Kind_Name(entry.report().result().tag().kind()));
      if (!entry.report().result().failure().empty()) kinds.insert("failure");
      if (!entry.collected().empty()) kinds.insert("collected");
    }
    EXPECT_THAT(kinds, testing::IsSupersetOf({"log", "phase", "result", "stage_done", "fault",
                                              "failure", "collected", "KIND_BUILD", "KIND_SETUP",
                                              "KIND_LIST", "KIND_LAUNCH", "KIND_INSPECT"}));
  }
}

// Starts today's lab and agents on the release's folders, and stops them when every run has ended.
void FinishOpenRuns(World& world) {
  Background& lab = world.StartController("--keep-logs 36500d --keep-raw 36500d --backoff 10ms");
  for (const std::filesystem::path& agent : FilesIn(world / "agents")) {
    world.Start("perflab-agent --connection ~/lab/join.json --data ~/agents/" +
                agent.filename().string());
  }
  WaitUntil("every run has ended", [&] {
    return std::ranges::all_of(world.Data("runs").Rows(),
                               [](const Json& run) { return run["jobs_ended"] == run["jobs"]; });
  });
  WaitUntil("the spools are empty", [&] {
    return std::ranges::all_of(FilesIn(world / "agents"),
                               [](const auto& agent) { return is_empty(agent / "spool"); });
  });
  world.Data("check");
  EXPECT_EQ(lab.Stop(SIGTERM), 0);
}

template <typename Record, typename... Parts>
std::vector<Record> StoredUnder(const RawStore& store, const Parts&... parts) {
  const std::string prefix = controller::keys::Key(parts...);
  std::vector<Record> records;
  for (auto one = store.records.lower_bound(prefix);
       one != store.records.end() && one->first.starts_with(prefix); ++one)
    EXPECT_TRUE(records.emplace_back().ParseFromString(one->second));
  return records;
}

// Whether the store has, once, the log and the result that the entry carries.
bool IsStored(const v1::SpoolEntry& entry, const RawStore& store) {
  using controller::keys::Table;
  const v1::Report& report = entry.report();
  const uint64_t job = report.lease().job_id();
  const uint32_t number = report.lease().attempt();
  const v1::Attempt attempt = StoredUnder<v1::Attempt>(store, Table::kAttempt, job, number).at(0);
  if (attempt.last_sequence() < report.sequence()) return false;
  const auto log = StoredUnder<v1::LogChunk>(store, Table::kLog, job, number, report.sequence());
  if (const std::string text = report.log() + report.fault();
      !text.empty() && (log.empty() || !absl::StrContains(log[0].text(), text)))
    return false;

  const v1::StepTag& tag = report.result().tag();
  if (tag.kind() == v1::StepTag::KIND_LIST) {
    return !StoredUnder<v1::Listing>(store, Table::kListing, job, number, tag.suite(), tag.arm())
                .empty();
  }
  if (tag.kind() == v1::StepTag::KIND_INSPECT && !entry.collected().empty()) {
    return std::ranges::count(StoredUnder<v1::RawFile>(store, Table::kRunFile, attempt.run_id()),
                              entry.collected(), &v1::RawFile::data) > 0;
  }
  if (tag.kind() != v1::StepTag::KIND_LAUNCH) return true;
  return std::ranges::count_if(
             StoredUnder<v1::Launch>(store, Table::kLaunch), [&](const v1::Launch& launch) {
               return launch.job_id() == job && launch.attempt() == number &&
                      launch.arm() == tag.arm() && launch.batch() == tag.batch() &&
                      launch.round() == tag.round() && launch.measurements_size() == 1 &&
                      StoredUnder<v1::RawFile>(store, Table::kRawFile, launch.id()).at(0).data() ==
                          entry.collected();
             }) == 1;
}

TEST(ReleasedAgents, TodaysDeliverTheirSpoolsAndFinishTheirJobs) {
  for (const std::filesystem::path& release : Releases()) {
    SCOPED_TRACE(release);
    World world;
    UnpackForUse(release, world);
    const std::vector<v1::SpoolEntry> spooled = SpooledIn(world);
    const RawStore before = ReadRawStore(world / "lab/store");
    FinishOpenRuns(world);
    const RawStore after = ReadRawStore(world / "lab/store");
    for (const v1::SpoolEntry& entry : spooled) {
      EXPECT_FALSE(IsStored(entry, before)) << entry.DebugString();
      EXPECT_TRUE(IsStored(entry, after)) << entry.DebugString();
    }

    using controller::keys::Table;
    const auto open = StoredUnder<v1::OpenJob>(before, Table::kOpenJob);
    ASSERT_FALSE(open.empty());
    for (const v1::OpenJob& one : open) {
      const v1::Job job =
          StoredUnder<v1::Job>(after, Table::kJob, one.run_id(), one.job_id()).at(0);
      EXPECT_EQ(job.state(), v1::STATE_SUCCEEDED) << job.DebugString();
      if (job.machine() != "measuring") continue;
      EXPECT_THAT(job.continued_attempts(), testing::ElementsAre(1)) << "it measured all again";
    }
    const auto machines = StoredUnder<v1::Machine>(after, Table::kMachine);
    EXPECT_EQ(machines.size(), StoredUnder<v1::Machine>(before, Table::kMachine).size());
    for (const v1::Machine& machine : machines) {
      if (!machine.enrolled()) continue;
      EXPECT_THAT(machine.labels(), testing::Contains(testing::Pair("role", machine.name())));
    }
  }
}

// The release's cached builds that are made again. A controller may give a build another key, which
// costs one rebuild and is no break.
Words RebuiltIn(World& world) {
  Words cached;
  for (const std::filesystem::path& agent : FilesIn(world / "agents")) {
    for (const std::filesystem::path& build : FilesIn(agent / "builds"))
      cached.push_back(agent.filename().string() + " " + build.filename().string() + " build");
  }
  FinishOpenRuns(world);
  const Words steps = LinesOf(world / "steps");
  EXPECT_THAT(steps, testing::Contains(testing::EndsWith(" run")));
  std::erase_if(cached, [&](const auto& build) { return std::ranges::count(steps, build) == 0; });
  return cached;
}

TEST(ReleasedAgents, TodaysReuseTheirCachedBuilds) {
  for (const std::filesystem::path& release : Releases()) {
    World world;
    UnpackForUse(release, world);
    EXPECT_THAT(RebuiltIn(world), testing::IsEmpty()) << release;
  }
}

TEST(ReleasedAgents, ABuildThatIsNotReusedIsNoticed) {
  World world;
  UnpackForUse(Releases().back(), world);
  const std::filesystem::path build = FilesIn(world / "agents/building/builds").front();
  remove(build / "built");
  const Words rebuilt = RebuiltIn(world);
  if (!exists(build)) GTEST_SKIP() << "today's controller gives the release's builds other keys";
  EXPECT_THAT(rebuilt, testing::ElementsAre(testing::StartsWith("building ")));
}

}  // namespace
}  // namespace perflab::test
