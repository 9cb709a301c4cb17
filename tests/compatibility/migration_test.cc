#include "controller/upkeep/migration.h"

#include "absl/strings/match.h"
#include "common/system/log.h"
#include "controller/upkeep/check.h"
#include "tests/compatibility/raw_store.h"
#include "tests/compatibility/release.h"
#include "tests/controller/memory_engine.h"

namespace perflab::test {
namespace {

using controller::Key;
using controller::Table;

// But for the audit log's new entry, which has a time, and its count.
std::map<std::string, std::string> AllRecords(const controller::Engine& engine) {
  std::map<std::string, std::string> records;
  Must(engine.Scan("", "", [&](absl::string_view key, absl::string_view value) {
    if (!absl::StrContains(value, "store.migrate") && key != Key(Table::kCounter, "audit"))
      records.emplace(key, value);
    return true;
  }));
  return records;
}

std::unique_ptr<MemoryEngine> EngineWith(const std::map<std::string, std::string>& records) {
  auto engine = std::make_unique<MemoryEngine>();
  controller::Batch batch;
  for (const auto& [key, value] : records) batch.PutBytes(key, value);
  Must(controller::Store(*engine).Write(std::move(batch)));
  return engine;
}

// Kills it just after its nth write, which is lost if it was not synced. False if it has fewer.
bool MigrateUntilKilled(MemoryEngine& engine, int writes) {
  engine.after_write = [&] { return --writes > 0 ? absl::OkStatus() : Failure("killed"); };
  controller::Store store(engine);
  const bool killed = !controller::MigrateRecords(store, /*batch_bytes=*/1000).ok();
  engine.after_write = nullptr;
  engine.Crash();
  return killed;
}

TEST(ReleasedStore, MigratesToTheSameRecordsWhereverItIsKilled) {
  system::SilenceLog();
  const World world;
  Unpack(Releases().front(), world);
  const std::map<std::string, std::string> former = ReadRawStore(world / "lab/store").records;
  const auto unkilled = EngineWith(former);
  controller::Store store(*unkilled);
  Must(controller::MigrateRecords(store));
  EXPECT_THAT(controller::CheckRecords(store).problems(), testing::IsEmpty());
  std::map<std::string, std::string> expected = AllRecords(*unkilled);
  EXPECT_EQ(expected[Key(Table::kVersion)], "2");
  for (const auto& [key, value] : AllRecords(*EngineWith(former)))
    EXPECT_TRUE(key == Key(Table::kVersion) || expected[key] == value) << key;

  // Each start gets one write further, so it is killed after every one.
  const auto engine = EngineWith(former);
  int kills = 0;
  while (engine->Find(Key(Table::kMigration)).value() || kills == 0) {
    // The audit entry's id takes a write of its own.
    ASSERT_LT(++kills, 1000);
    const auto before = engine->Find(Key(Table::kMigration)).value();
    MigrateUntilKilled(*engine, 1);
    if (engine->Find(Key(Table::kMigration)).value() == before) MigrateUntilKilled(*engine, 2);
  }
  EXPECT_GT(kills, 10);
  EXPECT_TRUE(AllRecords(*engine) == expected);
}

TEST(ReleasedStore, ALabThatIsKilledAsItStartsKeepsItsAlertsAndACheckpoint) {
  for (const char* moment : {"", "migrating the store", "now has format"}) {
    World world;
    UnpackForUse(Releases().front(), world);
    const auto former = ReadRawStore(world / "lab/store").records;
    Background& first = world.Start("perflab up --data ~/lab --listen 127.0.0.1:0 --no-agent");
    while (!absl::StrContains(first.Log(), moment)) ASSERT_FALSE(first.HasEnded()) << first.Log();
    first.Stop(SIGKILL);
    world.Up("--no-agent");
    world.Data("alerts --project imported")
        .Row({{"id", 1}, {"state", "deferred"}, {"assignee", "owner"}, {"milestone", "2.0"}});
    EXPECT_EQ(world.Data("alerts --project imported --all").Rows().size(), 2);
    EXPECT_TRUE(world.Data("check").Rows().empty());
    const auto kept = ReadRawStore(world / "lab" / controller::kFormerStore).records;
    EXPECT_EQ(kept.at(Key(Table::kVersion)), "1");
    EXPECT_TRUE(std::ranges::includes(
        kept, former, {}, [](const auto& one) { return one.first; },
        [](const auto& one) { return one.first; }));
  }
}

}  // namespace
}  // namespace perflab::test
