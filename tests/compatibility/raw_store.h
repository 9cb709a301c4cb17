// Reads a store with RocksDB alone, so that nothing hides from today's code what it would overlook.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace perflab::test {

struct RawStore {
  std::map<std::string, std::string> records;
  std::map<std::string, int> counts;  // By column family.
  std::vector<std::string> hosts;     // Where each table file says that it was written.
};

// Changes nothing in the folder.
RawStore ReadRawStore(const std::filesystem::path& folder);

}  // namespace perflab::test
