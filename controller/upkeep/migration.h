// Brings a store of an older format up to today's, in place.
#pragma once

#include <filesystem>

#include "controller/store/rocks_engine.h"
#include "controller/store/store.h"

namespace perflab::controller {

// In a data folder: the store as it was before it was migrated.
constexpr const char* kFormerStore = "store-format-1";

// Makes the checkpoint, and then migrates. Does nothing to a store that is up to date.
absl::Status Migrate(RocksEngine& engine, const std::filesystem::path& data);

// Gives every stored launch its points. Each write records how far it has come, so after a crash
// it goes on from there. A write takes in about `batch_bytes` of launches.
absl::Status MigrateRecords(Store& store, size_t batch_bytes = size_t{16} << 20U);

}  // namespace perflab::controller
