// Fills a request's proto from the JSON body or the query of an HTTP request.
#pragma once

#include <google/protobuf/message.h>
#include <map>
#include <string>

#include "absl/status/status.h"

namespace perflab::analyzer {

// An error names the field, and says what it takes.
absl::Status ReadJson(const std::string& json, google::protobuf::Message& message);

// Sets the fields that a query names, as in "stored.base.revision.name=v1".
absl::Status ReadQuery(const std::multimap<std::string, std::string>& query,
                       google::protobuf::Message& message);

}  // namespace perflab::analyzer
