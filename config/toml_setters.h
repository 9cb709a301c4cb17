// Reads TOML tables strictly: an unknown key or a wrong type is an error that names its line.
#pragma once

#include <toml++/toml.h>
#include <functional>
#include <map>
#include <string>

#include "absl/status/status.h"
#include "google/protobuf/duration.pb.h"

namespace perflab::config {

// Stores one value, or says what is wrong with it.
using Setter = std::function<absl::Status(const toml::node&)>;
using Setters = std::map<std::string, Setter>;

// "FILE:LINE".
std::string FileAndLine(const toml::source_region& source);

// The error "FILE:LINE: expected WHAT".
absl::Status Expected(const toml::node& node, absl::string_view what);

// Gives each key to its setter, in the file's order. `where` is for errors, as in "in [alerts]".
absl::Status ReadTable(const toml::node& node, absl::string_view where, const Setters& setters);

// Reads each entry of a table whose keys are the user's own.
Setter EachEntry(std::function<absl::Status(const std::string&, const toml::node&)> read,
                 absl::string_view expected);

Setter Text(std::string* into);
Setter Names(google::protobuf::RepeatedPtrField<std::string>* into);
Setter Time(google::protobuf::Duration* into);
Setter Switch(std::function<void(bool)> set);

}  // namespace perflab::config
