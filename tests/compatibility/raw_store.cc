#include "tests/compatibility/raw_store.h"

#include <rocksdb/db.h>

#include <memory>
#include <stdexcept>

namespace perflab::test {
namespace {

void Require(const rocksdb::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

}  // namespace

RawStore ReadRawStore(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  Require(rocksdb::DB::ListColumnFamilies({}, folder, &names));
  std::vector<rocksdb::ColumnFamilyDescriptor> families;
  families.reserve(names.size());
  for (const std::string& name : names) families.emplace_back(name, rocksdb::ColumnFamilyOptions());
  std::vector<rocksdb::ColumnFamilyHandle*> handles;
  rocksdb::DB* opened = nullptr;
  Require(rocksdb::DB::OpenForReadOnly({}, folder, families, &handles, &opened));
  const std::unique_ptr<rocksdb::DB> db(opened);
  const std::vector<std::unique_ptr<rocksdb::ColumnFamilyHandle>> owned(handles.begin(),
                                                                        handles.end());
  RawStore store;
  for (rocksdb::ColumnFamilyHandle* family : handles) {
    const std::unique_ptr<rocksdb::Iterator> cursor(db->NewIterator({}, family));
    for (cursor->SeekToFirst(); cursor->Valid(); cursor->Next()) {
      store.records[cursor->key().ToString()] = cursor->value().ToString();
      ++store.counts[family->GetName()];
    }
    Require(cursor->status());
    rocksdb::TablePropertiesCollection tables;
    Require(db->GetPropertiesOfAllTables(family, &tables));
    for (const auto& [file, properties] : tables) store.hosts.push_back(properties->db_host_id);
  }
  return store;
}

}  // namespace perflab::test
