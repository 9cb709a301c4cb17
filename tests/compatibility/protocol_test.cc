#include "tests/compatibility/protocol.h"

#include <array>

#include "absl/strings/str_replace.h"
#include "tests/compatibility/release.h"

namespace perflab::test {
namespace {

TEST(ReleasedProtocol, IsStillWhole) {
  const Words today = ProtocolLines(PERFLAB_SOURCE_DIR "/proto");
  for (const std::filesystem::path& release : Releases()) {
    const Words released = LinesOf(release / "protocol.txt");
    ASSERT_THAT(released, testing::Contains(testing::StartsWith("role "))) << release;
    EXPECT_THAT(LostLines(released, today), testing::IsEmpty()) << release;
  }
}

constexpr const char* kSampleProtocol = R"(
  syntax = "proto3";
  package perflab.v1;
  import "perflab/v1/access.proto";
  service Shop {
    rpc Buy(Order) returns (stream Receipt) {
      option (access) = { roles: [ROLE_ADMIN, ROLE_VIEWER] };
    }
    rpc Ping(Order) returns (Order);
  }
  message Order {
    enum Size { SMALL = 0; LARGE = 1; }
    uint32 count = 1;
    repeated string names = 2;
    optional double price = 3;
    map<string, string> notes = 4;
    oneof payment { string card = 5; bool cash = 6; }
  }
  message Receipt {}
  message Unused {})";

// What the sample loses when `from` is changed to `to`.
Words LostByEdit(const std::string& from, const std::string& to) {
  const Scratch folder;
  folder.Write("perflab/v1/access.proto",
               Contents(PERFLAB_SOURCE_DIR "/proto/perflab/v1/access.proto"));
  folder.Write("perflab/v1/shop.proto", kSampleProtocol);
  const Words before = ProtocolLines(folder.path());
  const std::string edited = absl::StrReplaceAll(kSampleProtocol, {{from, to}});
  EXPECT_NE(edited, kSampleProtocol) << from;
  folder.Write("perflab/v1/shop.proto", edited);
  return LostLines(before, ProtocolLines(folder.path()));
}

TEST(ReleasedProtocol, EveryKindOfBreakIsNoticed) {
  const std::vector<std::array<std::string, 3>> breaks = {
      {"uint32 count = 1;", "reserved 1;", "Order.count"},
      {"count", "amount", "Order.count"},
      {"count = 1", "count = 9", "Order.count"},
      {"count = 1", "count = 1 [json_name = \"n\"]", "Order.count"},
      {"uint32", "int32", "Order.count"},
      {"uint32", "repeated uint32", "Order.count"},
      {"repeated string", "string", "Order.names"},
      {"optional double", "double", "Order.price"},
      {"<string, string>", "<string, bytes>", "Order.notes"},
      {"bool cash = 6; }", "} bool cash = 6;", "Order.cash"},
      {"LARGE = 1;", "", "Size.LARGE"},
      {"LARGE", "BIG", "Size.LARGE"},
      {"LARGE = 1", "LARGE = 2", "Size.LARGE"},
      {"message Unused {}", "", "v1.Unused"},
      {"rpc Ping(Order) returns (Order);", "", "Shop.Ping"},
      {"Ping", "Poke", "Shop.Ping"},
      {"Ping(Order)", "Ping(Receipt)", "Shop.Ping"},
      {"Ping(Order)", "Ping(stream Order)", "Shop.Ping"},
      {"stream Receipt", "Receipt", "Shop.Buy"},
      {", ROLE_VIEWER", "", "Shop.Buy ROLE_VIEWER"}};
  for (const auto& [from, to, lost] : breaks) {
    EXPECT_THAT(LostByEdit(from, to), testing::ElementsAre(testing::HasSubstr(lost)))
        << from << " to " << to;
  }
}

TEST(ReleasedProtocol, AdditionsAreNoBreak) {
  const std::vector<std::pair<std::string, std::string>> additions = {
      {"uint32 count", "string colour = 7; uint32 count"},
      {"bool cash", "bool gift = 7; bool cash"},
      {"LARGE = 1;", "LARGE = 1; HUGE = 2;"},
      {"message Unused", "message Other {} message Unused"},
      {"rpc Ping", "rpc Sell(Order) returns (Order); rpc Ping"},
      {"ROLE_ADMIN", "ROLE_OPERATOR, ROLE_ADMIN"}};
  for (const auto& [from, to] : additions) EXPECT_THAT(LostByEdit(from, to), testing::IsEmpty());
}

}  // namespace
}  // namespace perflab::test
