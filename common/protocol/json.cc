#include "common/protocol/json.h"

#include "common/status/status.h"
#include "common/system/files.h"
#include "common/text/escape.h"
#include "google/protobuf/util/json_util.h"

namespace perflab::rpc {

namespace {

std::string Printed(const google::protobuf::Message& message, bool for_api) {
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = !for_api;
#if GOOGLE_PROTOBUF_VERSION < 5026000
  options.always_print_primitive_fields = for_api;
#else
  options.always_print_fields_with_no_presence = for_api;
#endif
  options.preserve_proto_field_names = true;
  std::string json;
  // Fails only for an Any of unknown type, which our messages do not have.
  static_cast<void>(google::protobuf::util::MessageToJsonString(message, &json, options));
  return json;
}

}  // namespace

std::string ToJson(const google::protobuf::Message& message) { return Printed(message, false); }

std::string ToApiJson(const google::protobuf::Message& message) { return Printed(message, true); }

absl::Status ReadJsonFile(const std::filesystem::path& path, google::protobuf::Message& message) {
  ASSIGN_OR_RETURN(const std::string json, system::ReadFile(path, system::kMiB));
  google::protobuf::util::JsonParseOptions options;
  options.ignore_unknown_fields = true;
  const auto parsed = google::protobuf::util::JsonStringToMessage(json, &message, options);
  if (parsed.ok()) return absl::OkStatus();
  // The first line only: the rest quotes the file, token and all.
  const std::string cause(parsed.message());
  return BadInput(path.string(),
                  ": not a JSON file that perflab wrote; check the path, or copy it again: ",
                  text::Printable(cause.substr(0, cause.find('\n'))));
}

absl::StatusOr<bool> ReadJsonFileIfExists(const std::filesystem::path& path,
                                          google::protobuf::Message& message) {
  const absl::Status read = ReadJsonFile(path, message);
  if (absl::IsNotFound(read)) return false;
  RETURN_IF_ERROR(read);
  return true;
}

absl::Status WriteSecretJsonFile(const std::filesystem::path& path,
                                 const google::protobuf::Message& message) {
  return system::WriteFile(path, ToJson(message), system::Access::kOwnerOnly);
}

}  // namespace perflab::rpc
