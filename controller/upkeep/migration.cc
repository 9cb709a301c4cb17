#include "controller/upkeep/migration.h"

#include "common/protocol/time.h"
#include "common/system/files.h"
#include "common/system/log.h"
#include "common/system/stop.h"
#include "controller/series/point_writer.h"
#include "controller/store/audit.h"
#include "model/launch_encoding.h"

namespace perflab::controller {
namespace {

constexpr absl::Duration kBetweenProgressLines = absl::Seconds(5);

class Migration {
 public:
  Migration(Store& store, size_t batch_bytes) : store_(store), batch_bytes_(batch_bytes) {}

  // `after` is the key of the last launch that has its points, without the table's byte.
  absl::Status Run(const std::string& after) {
    const std::string table = Key(Table::kLaunch);
    // Revisions are far fewer than launches, and quick to count.
    RETURN_IF_ERROR(store_.ScanBytes(Key(Table::kRevision), "", [&](absl::string_view key, auto) {
      ++revisions_;
      if (key.substr(1) <= after) ++reached_;
      return true;
    }));
    RETURN_IF_ERROR(store_.Scan<v1::Launch>(
        table, after, [&](absl::string_view key, v1::Launch part) -> absl::StatusOr<bool> {
          if (!whole_.empty() && whole_.back().id() != part.id()) RETURN_IF_ERROR(TakeLaunch());
          last_key_ = std::string(key);
          bytes_ += part.ByteSizeLong();
          model::AppendPart(std::move(part), whole_);
          return true;
        }));
    if (!whole_.empty()) RETURN_IF_ERROR(TakeLaunch());
    batch_.Delete(Key(Table::kMigration));
    return WriteAudited(store_, std::move(batch_), kControllerActor, "store.migrate",
                        absl::StrCat("the store now has format ", kStoreFormat));
  }

 private:
  absl::Status TakeLaunch() {
    const v1::Launch launch = std::move(std::exchange(whole_, {}).front());
    const std::string project = last_key_.substr(0, last_key_.find('\0'));
    RETURN_IF_ERROR(AddPoints(store_, project, launch, LaunchOrigin::kMigrated, batch_));
    if (std::exchange(revision_, launch.revision()) != launch.revision()) ++reached_;
    if (bytes_ < batch_bytes_) return absl::OkStatus();
    bytes_ = 0;
    batch_.PutBytes(Key(Table::kMigration), last_key_);
    RETURN_IF_ERROR(store_.Write(std::exchange(batch_, {})));
    if (protocol::SteadyNow() >= last_logged_ + kBetweenProgressLines) {
      last_logged_ = protocol::SteadyNow();
      system::Log("migrating the store: ", std::min(reached_, revisions_), " of ", revisions_,
                  " revisions");
    }
    if (!system::StopRequested()) return absl::OkStatus();
    return absl::CancelledError("the migration was stopped; it goes on at the next start");
  }

  Store& store_;
  const size_t batch_bytes_;
  Batch batch_;
  size_t bytes_ = 0;
  std::vector<v1::Launch> whole_;  // The launch whose parts are being read, if there is one.
  std::string last_key_;
  std::string revision_;
  uint64_t revisions_ = 0;
  uint64_t reached_ = 0;
  absl::Time last_logged_ = absl::InfinitePast();
};

absl::StatusOr<bool> HasFormerFormat(const Store& store) {
  ASSIGN_OR_RETURN(const auto version, store.FindBytes(Key(Table::kVersion)));
  return version == "1";
}

}  // namespace

absl::Status MigrateRecords(Store& store, size_t batch_bytes) {
  ASSIGN_OR_RETURN(const bool is_former, HasFormerFormat(store));
  if (is_former) {
    // First, so that an older release refuses a store that is half done.
    Batch batch;
    batch.PutBytes(Key(Table::kVersion), absl::StrCat(kStoreFormat));
    batch.PutBytes(Key(Table::kMigration), "");
    RETURN_IF_ERROR(store.Write(std::move(batch)));
  }
  ASSIGN_OR_RETURN(const auto after, store.FindBytes(Key(Table::kMigration)));
  return after ? Migration(store, batch_bytes).Run(*after) : absl::OkStatus();
}

absl::Status Migrate(RocksEngine& engine, const std::filesystem::path& data) {
  Store store(engine);
  ASSIGN_OR_RETURN(const bool is_former, HasFormerFormat(store));
  if (is_former) {
    // One that is there is of an earlier try, and the older release may have run since.
    const std::filesystem::path former = std::filesystem::absolute(data / kFormerStore);
    RETURN_IF_ERROR(system::RemoveTree(former));
    RETURN_IF_ERROR(
        WithContext("cannot make the checkpoint " + former.string(), engine.Checkpoint(former)));
    system::Log("migrating the store from format 1 to ", kStoreFormat, "; ", former.string(),
                " holds it as it was, and can be deleted afterwards");
  }
  return MigrateRecords(store);
}

}  // namespace perflab::controller
