#include "analyzer/hosts/json_fields.h"

namespace perflab::analyzer {
namespace {

Json ValueAt(const Json& json, const char* pointer) {
  const Json::json_pointer path(pointer);
  return json.contains(path) ? json[path] : Json();
}

}  // namespace

std::string TextAt(const Json& json, const char* pointer) {
  const Json value = ValueAt(json, pointer);
  return value.is_string() ? value.get<std::string>() : "";
}

uint64_t NumberAt(const Json& json, const char* pointer) {
  const Json value = ValueAt(json, pointer);
  return value.is_number_unsigned() ? value.get<uint64_t>() : 0;
}

bool FlagAt(const Json& json, const char* pointer) { return ValueAt(json, pointer) == true; }

absl::Time TimeAt(const Json& json, const char* pointer) {
  absl::Time time;
  return absl::ParseTime(absl::RFC3339_full, TextAt(json, pointer), &time, nullptr)
             ? time
             : absl::InfinitePast();
}

}  // namespace perflab::analyzer
