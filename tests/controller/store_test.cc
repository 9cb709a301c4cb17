#include "controller/store/store.h"

#include "controller/revisions/branch_order.h"
#include "controller/store/rocks_engine.h"
#include "tests/support/protos.h"
#include "tests/support/testing.h"

namespace perflab::controller {
namespace {

struct OpenStore {
  explicit OpenStore(const test::Scratch& folder)
      : engine(test::Must(RocksEngine::Open(folder.path()))) {}
  Store* operator->() { return &store; }

  std::unique_ptr<RocksEngine> engine;
  Store store{*engine};
};

TEST(Store, KeepsRecordsAndCountersOverARestart) {
  const test::Scratch folder;
  {
    OpenStore store(folder);
    Batch batch;
    for (const char* project : {"a", "ab"}) {
      for (const uint64_t id : {256, 2}) {
        batch.Put(Key(Table::kSubject, project, id),
                  test::Proto<v1::Machine>(absl::StrCat("id: ", id)));
      }
    }
    EXPECT_EQ(test::Must(store->NextId("run")), 1);
    test::Must(store->Write(std::move(batch)));
  }
  OpenStore store(folder);
  const auto records = test::Must(store->All<v1::Machine>(Key(Table::kSubject, "a")));
  ASSERT_EQ(records.size(), 2);
  EXPECT_EQ(records[0].id(), 2);
  EXPECT_EQ(test::Must(store->NextId("run")), 2);
}

TEST(Store, RefusesANewerFormatAndLeavesItUntouched) {
  const test::Scratch folder;
  Batch batch;
  batch.PutBytes(Key(Table::kVersion), absl::StrCat(kStoreFormat + 1));
  test::Must(OpenStore(folder)->Write(std::move(batch)));
  const auto files = [&] {
    std::map<std::string, std::string> contents;
    for (const auto& file : std::filesystem::directory_iterator(folder.path())) {
      contents[file.path()] = test::Contents(file);
    }
    return contents;
  };
  const auto before = files();
  EXPECT_THAT(test::ErrorOf(RocksEngine::Open(folder.path())),
              testing::HasSubstr(absl::StrCat("format ", kStoreFormat + 1)));
  EXPECT_TRUE(files() == before);
}

TEST(RevisionOrder, FollowsAncestryThenDatesAndNeverArrival) {
  std::vector<v1::Revision> revisions;
  for (const char* text : {R"(id: "child" kind: KIND_COMMIT date { seconds: 20 })",
                           R"(id: "undated" kind: KIND_LABEL branches: "")",
                           R"(id: "release" kind: KIND_LABEL branches: "" date { seconds: 5 })",
                           R"(id: "elsewhere" kind: KIND_COMMIT date { seconds: 25 })",
                           R"(id: "parent" kind: KIND_COMMIT date { seconds: 30 })"}) {
    revisions.push_back(test::Proto<v1::Revision>(text));
  }
  std::vector<std::string> ids;
  for (const v1::Revision& one :
       InBranchOrder(revisions, std::vector<std::string>{"child", "parent"}, "")) {
    ids.push_back(one.id());
  }
  EXPECT_THAT(ids, testing::ElementsAre("child", "parent", "release"));
}

}  // namespace
}  // namespace perflab::controller
