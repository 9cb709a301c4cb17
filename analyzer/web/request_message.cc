#include "analyzer/web/request_message.h"

#include <google/protobuf/util/json_util.h>
#include <re2/re2.h>
#include <nlohmann/json.hpp>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "common/status/status.h"
#include "common/text/escape.h"

namespace perflab::analyzer {
namespace {

const char* ExpectedValueText(absl::string_view type) {
  if (absl::StartsWith(type, "TYPE_UINT")) return "a whole number from 0 up, or is too large";
  if (type == "TYPE_DOUBLE") return "a number";
  if (type == "TYPE_BOOL") return "true or false";
  return type == "TYPE_STRING" ? "text" : "a value that this field takes";
}

}  // namespace

absl::Status ReadJson(const std::string& json, google::protobuf::Message& message) {
  const auto parsed = google::protobuf::util::JsonStringToMessage(json, &message);
  if (parsed.ok()) return absl::OkStatus();
  const std::string error = text::Printable(std::string(parsed.message()));
  // As in: (ids[0]): invalid value "x" for type TYPE_UINT64
  static const RE2 wrong_value(R"(\(([^)]*)\): invalid value (.*) for type (\S+))");
  std::string field;
  std::string value;
  std::string type;
  if (!RE2::PartialMatch(error, wrong_value, &field, &value, &type))
    return BadInput("not a ", message.GetDescriptor()->name(), ": ", error);
  return BadInput(field, ": ", value, " is not ", ExpectedValueText(type));
}

absl::Status ReadQuery(const std::multimap<std::string, std::string>& query,
                       google::protobuf::Message& message) {
  nlohmann::json json = nlohmann::json::object();
  for (const auto& [name, value] : query) {
    nlohmann::json* target = &json;
    const google::protobuf::Descriptor* type = message.GetDescriptor();
    for (const absl::string_view part : absl::StrSplit(name, '.')) {
      const auto* field = type == nullptr ? nullptr : type->FindFieldByName(std::string(part));
      if (field == nullptr || target->is_string())
        return BadInput("a ", message.GetDescriptor()->name(), " has no field ",
                        text::Quoted(name));
      target = &(*target)[field->name()];
      if (field->is_repeated()) target = &target->emplace_back();
      type = field->message_type();
    }
    *target = text::ValidUtf8(value);
  }
  return ReadJson(json.dump(), message);
}

}  // namespace perflab::analyzer
