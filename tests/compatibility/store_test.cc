#include <algorithm>
#include <set>

#include "absl/strings/escaping.h"
#include "absl/strings/str_split.h"
#include "controller/store/rocks_engine.h"
#include "perflab/v1/result.pb.h"
#include "perflab/v1/store.pb.h"
#include "tests/compatibility/messages.h"
#include "tests/compatibility/raw_store.h"
#include "tests/compatibility/release.h"

namespace perflab::test {
namespace {

using Records = std::map<std::string, std::string>;

// `tables` has a name and a first byte on each line.
Words TableFaults(const Words& tables, const Records& records) {
  Words faults;
  for (const std::string& line : tables) {
    const std::pair<std::string, std::string> table = absl::StrSplit(line, ' ');
    const auto known = ReleasedTables().find(table.first);
    if (known == ReleasedTables().end()) {
      faults.push_back(table.first + " is not among ReleasedTables");
    } else if (controller::keys::Key(known->second.table) != table.second) {
      faults.push_back(table.first + " has moved");
    } else if (const auto first = records.lower_bound(table.second);
               first == records.end() || !first->first.starts_with(table.second)) {
      faults.push_back(table.first + " has no record");
    }
  }
  return faults;
}

// The records that today's engine does not give as they were stored, or not in full as messages.
Words RecordFaults(const std::filesystem::path& folder) {
  const RawStore raw = ReadRawStore(folder);
  const auto engine = Must(controller::RocksEngine::Open(folder));
  Must(engine->VerifyChecksums());
  Words faults;
  for (const auto& [key, value] : raw.records) {
    if (Must(engine->Find(key)) != value) faults.push_back(absl::CHexEscape(key) + " has changed");
    if (const auto record = ParseRecord(key, value)) {
      for (const std::string& type : TypesWithUnknowns(*record))
        faults.push_back(absl::CHexEscape(key) + " has an unknown part of " + type);
    }
  }
  return faults;
}

TEST(ReleasedStore, HasEveryTableWhereTodaysCodeLooksForIt) {
  for (const std::filesystem::path& release : Releases()) {
    const World world;
    Unpack(release, world);
    const Records records = ReadRawStore(world / "lab/store").records;
    const Words tables = LinesOf(release / "tables.txt");
    EXPECT_THAT(TableFaults(tables, records), testing::IsEmpty()) << release;
    std::set<char> used;
    for (const auto& [key, value] : records) used.insert(key.front());
    EXPECT_EQ(used.size(), tables.size()) << release;
  }
}

TEST(ReleasedStore, HasBothFamiliesEveryKindOfFileAndALaunchInParts) {
  for (const std::filesystem::path& release : Releases()) {
    SCOPED_TRACE(release);
    const World world;
    Unpack(release, world);
    const RawStore raw = ReadRawStore(world / "lab/store");
    EXPECT_THAT(raw.counts, testing::IsSupersetOf({testing::Key("default"), testing::Key("bulk")}));
    std::set<std::string> extensions;
    for (const std::filesystem::path& file : FilesIn(world / "lab/store")) {
      if (!is_empty(file)) extensions.insert(file.extension());
    }
    EXPECT_THAT(extensions, testing::IsSupersetOf({".sst", ".blob", ".log"}));
    EXPECT_TRUE(std::ranges::any_of(raw.records, [](const auto& record) {
      v1::Launch part;
      return record.first.starts_with('L') && part.ParseFromString(record.second) &&
             std::ranges::any_of(part.measurements(), &v1::Measurement::continued);
    }));
  }
}

TEST(ReleasedStore, EveryRecordIsReadWhole) {
  for (const std::filesystem::path& release : Releases()) {
    const World world;
    Unpack(release, world);
    EXPECT_THAT(RecordFaults(world / "lab/store"), testing::IsEmpty()) << release;
  }
}

TEST(ReleasedStore, ARemovedMovedOrEmptyTableIsNoticed) {
  EXPECT_THAT(TableFaults({"kJob J", "kGone g", "kRun u", "kLog G"}, {{"J1", ""}, {"u1", ""}}),
              testing::ElementsAre("kGone is not among ReleasedTables", "kRun has moved",
                                   "kLog has no record"));
}

TEST(ReleasedStore, AFieldOrValueThatTodaysMessagesLackIsNoticed) {
  const World world;
  Unpack(Releases().front(), world);
  v1::Attempt attempt;
  v1::Facts::GetReflection()->MutableUnknownFields(attempt.mutable_facts())->AddVarint(999, 1);
  v1::Job job;
  job.set_state(static_cast<v1::State>(999));
  constexpr auto kPut = controller::Engine::Change::Kind::kPut;
  Must(Must(controller::RocksEngine::Open(world / "lab/store"))
           ->Write(
               {{kPut, "Az", attempt.SerializeAsString()}, {kPut, "Jz", job.SerializeAsString()}},
               /*sync=*/true));
  EXPECT_THAT(RecordFaults(world / "lab/store"),
              testing::ElementsAre("Az has an unknown part of perflab.v1.Facts",
                                   "Jz has an unknown part of perflab.v1.Job"));
}

}  // namespace
}  // namespace perflab::test
