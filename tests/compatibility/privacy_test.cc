#include <re2/re2.h>

#include <set>

#include "absl/strings/escaping.h"
#include "common/rpc/secrets.h"
#include "controller/store/rocks_engine.h"
#include "perflab/v1/admin.pb.h"
#include "tests/compatibility/messages.h"
#include "tests/compatibility/raw_store.h"
#include "tests/compatibility/release.h"

namespace perflab::test {
namespace {

// Looks for keys, tokens, secrets, paths and host names in an unpacked archive, and also inside
// what is compressed there: the store, the backup's store and the mirrors.
class PrivacySearch {
 public:
  explicit PrivacySearch(const World& world) {
    Must(controller::RocksEngine::Restore(world / "backup/store-backups", 0, world / "restored"));
    const std::vector<RawStore> stores = {ReadRawStore(world / "lab/store"),
                                          ReadRawStore(world / "restored")};
    for (const auto& [key, value] : stores.front().records) {
      if (key.starts_with('T')) token_digests_.insert(key.substr(1, key.size() - 2));
    }
    for (const RawStore& store : stores) InStore(store);
    for (const std::string top : {"lab", "backup", "agents"}) InFolder(world / top);
    InBytes("a mirror",
            world.Shell("for mirror in ~/*/mirrors/*; do "
                        "git -C \"$mirror\" cat-file --batch-all-objects --batch; done"));
  }

  void InFolder(const std::filesystem::path& folder) {
    for (const auto& file : std::filesystem::recursive_directory_iterator(folder)) {
      if (file.is_symlink()) found.insert(file.path().filename().string() + " is a link");
      if (file.is_regular_file()) InBytes(file.path().filename(), Contents(file));
    }
  }

  std::set<std::string> found;

 private:
  void InStore(const RawStore& store) {
    for (const std::string& host : store.hosts) InHost(host);
    for (const auto& [key, value] : store.records) {
      InBytes(absl::CHexEscape(key), key + value);
      const auto record = ParseRecord(key, value);
      if (record == nullptr) continue;
      VisitMessages(*record, [&](const google::protobuf::Message& part) {
        if (const auto* facts = dynamic_cast<const v1::Facts*>(&part)) InHost(facts->host());
        const auto* secret = dynamic_cast<const v1::Secret*>(&part);
        if (secret != nullptr && secret->value() != "placeholder")
          found.insert("the secret " + secret->name());
      });
    }
  }

  void InHost(const std::string& host) {
    if (!host.empty() && host != "lab-host") found.insert("the host " + host);
  }

  void InBytes(const std::string& place, const std::string& bytes) {
    static const RE2 path("(/(?:home|root|tmp|work|Users|var|usr|opt|mnt|srv|run)/[[:graph:]]*)",
                          RE2::Latin1);
    static const RE2 pem("-----BEGIN [A-Z]", RE2::Latin1);
    static const RE2 digits("([0-9a-f]{64,})", RE2::Latin1);
    std::string match;
    if (RE2::PartialMatch(bytes, path, &match)) found.insert(place + " has the path " + match);
    if (RE2::PartialMatch(bytes, pem)) found.insert(place + " has a key or certificate");
    for (re2::StringPiece rest(bytes); RE2::FindAndConsume(&rest, digits, &match);) {
      for (size_t at = 0; at + 64 <= match.size(); ++at) {
        if (token_digests_.contains(rpc::Digest(match.substr(at, 64))))
          found.insert(place + " has a token");
      }
    }
  }

  std::set<std::string> token_digests_;
};

TEST(ReleasedData, HoldsNothingPrivate) {
  for (const std::filesystem::path& release : Releases()) {
    const World world;
    Unpack(release, world);
    PrivacySearch search(world);
    search.InFolder(release);
    EXPECT_THAT(search.found, testing::IsEmpty()) << release;
  }
}

TEST(ReleasedData, WhatIsPrivateIsFoundEvenWhereItIsCompressed) {
  const World world;
  UnpackForUse(Releases().front(), world);
  world.Shell("echo /home/user/blob | git -C ~/lab/mirrors/* hash-object -w --stdin");
  v1::Machine machine;
  machine.mutable_facts()->set_host("laptop");
  v1::Secret secret;
  secret.set_name("REAL");
  secret.set_value("word");
  {
    constexpr auto kPut = controller::Engine::Change::Kind::kPut;
    const auto engine = Must(controller::RocksEngine::Open(world / "lab/store"));
    Must(engine->Write({{kPut, "Mz", machine.SerializeAsString()},
                        {kPut, "Kz", secret.SerializeAsString()},
                        {kPut, "Cz", "/tmp/record"}},
                       /*sync=*/true));
    Must(engine->Compact());
  }
  EXPECT_THAT(PrivacySearch(world).found,
              testing::IsSupersetOf({"a mirror has the path /home/user/blob",
                                     "Cz has the path /tmp/record", "the host laptop",
                                     "the secret REAL", "server.key has a key or certificate",
                                     "admin.token has a token", "identity.json has a token"}));
}

}  // namespace
}  // namespace perflab::test
