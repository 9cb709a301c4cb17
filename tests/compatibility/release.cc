#include "tests/compatibility/release.h"

#include <algorithm>

#include "absl/strings/str_split.h"
#include "common/rpc/secrets.h"
#include "controller/store/rocks_engine.h"
#include "controller/store/store.h"
#include "perflab/v1/admin.pb.h"

namespace perflab::test {
namespace {

// Moves the stored record of each token to the digest of a new one. Gives those, by holder. The key
// is spelled out, since the lab must go on finding tokens where a release put them.
std::map<std::string, std::string> ReplaceTokens(const World& world) {
  const auto engine = Must(controller::RocksEngine::Open(world / "lab/store"));
  controller::Store store(*engine);
  controller::Batch batch;
  std::map<std::string, std::string> tokens;
  Must(store.Scan<v1::Token>("T", "", [&](absl::string_view digest, const v1::Token& record) {
    const std::string& token = tokens[record.holder().name()] = Must(rpc::NewToken());
    batch.Delete(absl::StrCat("T", digest));
    batch.Put("T" + world.Shell("printf %s " + token + " | sha256sum | cut -c -64") + '\0', record);
    return true;
  }));
  Must(store.Write(std::move(batch)));
  return tokens;
}

}  // namespace

std::vector<std::filesystem::path> Releases() {
  auto releases = FilesIn(PERFLAB_SOURCE_DIR "/tests/compatibility/releases");
  if (releases.empty()) throw std::runtime_error("no release is recorded");
  return releases;
}

std::vector<std::filesystem::path> FilesIn(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files(std::filesystem::directory_iterator(folder), {});
  std::ranges::sort(files);
  return files;
}

std::vector<std::string> LinesOf(const std::filesystem::path& file) {
  return absl::StrSplit(Contents(file), '\n', absl::SkipEmpty());
}

void Unpack(const std::filesystem::path& release, const World& world) {
  std::filesystem::copy_file(release / "data.tar.gz", world / "data.tar.gz");
  world.Shell("cd && tar --extract --no-same-owner --file data.tar.gz && rm data.tar.gz");
}

void UnpackForUse(const std::filesystem::path& release, const World& world) {
  Unpack(release, world);
  const auto write = [](const std::filesystem::path& file, const std::string& bytes) {
    Must(system::WriteFile(file, bytes, system::Access::kOwnerOnly));
  };
  const rpc::Certificates certificates = Must(rpc::NewCertificates());
  write(world / "lab/secrets/authority.pem", certificates.authority);
  write(world / "lab/secrets/server.pem", certificates.server);
  write(world / "lab/secrets/server.key", certificates.server_key);
  const std::map<std::string, std::string> tokens = ReplaceTokens(world);
  for (const std::string own : {"admin", "analyzer", "join"})
    write(world / "lab/secrets" / (own + ".token"), tokens.at(own) + "\n");
  for (const std::filesystem::path& agent : FilesIn(world / "agents")) {
    Json identity = Json::parse(Contents(agent / "identity.json"));
    identity["connection"]["token"] = tokens.at(identity["name"]);
    identity["connection"]["certificate_authority"] = certificates.authority;
    write(agent / "identity.json", identity.dump());
  }
  world.Shell(R"(git clone --quiet --no-hardlinks ~/lab/mirrors/* .
                 git config --global "url.file://$PWD.insteadOf" file://repository)");
}

}  // namespace perflab::test
