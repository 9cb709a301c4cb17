#include "tests/compatibility/protocol.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>

#include <set>

#include "common/system/process.h"
#include "perflab/v1/access.pb.h"
#include "tests/support/testing.h"

namespace perflab::test {
namespace {

namespace protobuf = google::protobuf;

protobuf::FileDescriptorSet Compile(const std::filesystem::path& folder) {
  const Scratch scratch;
  const system::Captured done = Must(system::Capture(
      {.arguments = {"sh", "-c",
                     R"(protoc -I. --include_imports --descriptor_set_out="$0" perflab/v1/*.proto)",
                     scratch / "descriptors"},
       .directory = folder},
      absl::Minutes(5)));
  protobuf::FileDescriptorSet files;
  if (done.exit_status != 0 || !files.ParseFromString(Contents(scratch / "descriptors")))
    throw std::runtime_error("cannot compile the protocol in " + folder.string() + ": " + done.err);
  return files;
}

std::string TypeOf(const protobuf::FieldDescriptor& field) {
  if (field.is_map()) {
    const protobuf::Descriptor& entry = *field.message_type();
    return absl::StrCat("map<", TypeOf(*entry.map_key()), ", ", TypeOf(*entry.map_value()), ">");
  }
  if (field.message_type() != nullptr) return field.message_type()->full_name();
  return field.enum_type() != nullptr ? field.enum_type()->full_name() : field.type_name();
}

std::string FieldLine(const protobuf::FieldDescriptor& field) {
  std::string line = absl::StrCat("field ", field.full_name(), " = ", field.number(), " ");
  if (field.is_repeated() && !field.is_map()) line += "repeated ";
  if (field.has_optional_keyword()) line += "optional ";
  line += TypeOf(field);
  if (field.real_containing_oneof() != nullptr)
    absl::StrAppend(&line, " in oneof ", field.real_containing_oneof()->name());
  if (field.is_extension()) absl::StrAppend(&line, " of ", field.containing_type()->full_name());
  if (field.json_name() != field.camelcase_name())
    absl::StrAppend(&line, " in JSON ", field.json_name());
  return line;
}

void AddEnum(const protobuf::EnumDescriptor& type, std::vector<std::string>& lines) {
  for (int at = 0; at < type.value_count(); ++at) {
    lines.push_back(absl::StrCat("value ", type.full_name(), ".", type.value(at)->name(), " = ",
                                 type.value(at)->number()));
  }
}

void AddMessage(const protobuf::Descriptor& type, std::vector<std::string>& lines) {
  if (type.options().map_entry()) return;
  lines.push_back(absl::StrCat("message ", type.full_name()));
  for (int at = 0; at < type.field_count(); ++at) lines.push_back(FieldLine(*type.field(at)));
  for (int at = 0; at < type.enum_type_count(); ++at) AddEnum(*type.enum_type(at), lines);
  for (int at = 0; at < type.nested_type_count(); ++at) AddMessage(*type.nested_type(at), lines);
}

void AddMethod(const protobuf::MethodDescriptor& method, std::vector<std::string>& lines) {
  lines.push_back(absl::StrCat(
      "rpc ", method.full_name(), "(", method.client_streaming() ? "stream " : "",
      method.input_type()->full_name(), ") returns (", method.server_streaming() ? "stream " : "",
      method.output_type()->full_name(), ")"));
  for (const int role : method.options().GetExtension(v1::access).roles())
    lines.push_back(absl::StrCat("role ", method.full_name(), " ", v1::Role_Name(role)));
}

}  // namespace

std::vector<std::string> ProtocolLines(const std::filesystem::path& folder) {
  const protobuf::FileDescriptorSet compiled = Compile(folder);
  protobuf::DescriptorPool pool;
  std::vector<std::string> lines;
  for (const protobuf::FileDescriptorProto& source : compiled.file()) {
    const protobuf::FileDescriptor* file = pool.BuildFile(source);
    if (file == nullptr) throw std::runtime_error("cannot load " + source.name());
    if (!source.name().starts_with("perflab/")) continue;
    lines.push_back("file " + source.name());
    for (int at = 0; at < file->enum_type_count(); ++at) AddEnum(*file->enum_type(at), lines);
    for (int at = 0; at < file->message_type_count(); ++at)
      AddMessage(*file->message_type(at), lines);
    for (int at = 0; at < file->extension_count(); ++at)
      lines.push_back(FieldLine(*file->extension(at)));
    for (int service = 0; service < file->service_count(); ++service) {
      for (int at = 0; at < file->service(service)->method_count(); ++at)
        AddMethod(*file->service(service)->method(at), lines);
    }
  }
  return lines;
}

std::vector<std::string> LostLines(std::vector<std::string> released,
                                   const std::vector<std::string>& today) {
  const std::set<std::string> kept(today.begin(), today.end());
  std::erase_if(released, [&](const std::string& line) { return kept.contains(line); });
  return released;
}

}  // namespace perflab::test
