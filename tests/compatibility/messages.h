// Stored values as today's messages.
#pragma once

#include <google/protobuf/message.h>

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "controller/store/keys.h"

namespace perflab::test {

struct KnownTable {
  controller::keys::Table table;
  const google::protobuf::Message* value;  // Null if it holds plain text.
};

// The tables of every release so far, by their names in keys.h.
const std::map<std::string, KnownTable>& ReleasedTables();

// Null for plain text. Throws if the table is unknown or the value unreadable.
std::unique_ptr<google::protobuf::Message> ParseRecord(const std::string& key,
                                                       const std::string& value);

// Visits the message and all those within it.
void VisitMessages(const google::protobuf::Message& message,
                   const std::function<void(const google::protobuf::Message&)>& visit);

// The types within it that have a field or an enum's value which today's protocol lacks.
std::vector<std::string> TypesWithUnknowns(const google::protobuf::Message& message);

}  // namespace perflab::test
