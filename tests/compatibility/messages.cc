#include "tests/compatibility/messages.h"

#include <stdexcept>

#include "absl/strings/escaping.h"
#include "perflab/v1/admin.pb.h"
#include "perflab/v1/controller.pb.h"
#include "perflab/v1/store.pb.h"
#include "perflab/v1/tracking.pb.h"

namespace perflab::test {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

std::vector<const FieldDescriptor*> SetFields(const Message& message) {
  std::vector<const FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  return fields;
}

bool HasUnknownValue(const Message& message, const FieldDescriptor* field) {
  if (field->enum_type() == nullptr || field->is_repeated()) return false;
  const int number = message.GetReflection()->GetEnumValue(message, field);
  return field->enum_type()->FindValueByNumber(number) == nullptr;
}

}  // namespace

const std::map<std::string, KnownTable>& ReleasedTables() {
  using controller::keys::Table;
  static const std::map<std::string, KnownTable> tables = {
      {"kVersion", {Table::kVersion, nullptr}},
      {"kCounter", {Table::kCounter, nullptr}},
      {"kMachine", {Table::kMachine, &v1::Machine::default_instance()}},
      {"kToken", {Table::kToken, &v1::Token::default_instance()}},
      {"kTokenUse", {Table::kTokenUse, &v1::Caller::default_instance()}},
      {"kSecret", {Table::kSecret, &v1::Secret::default_instance()}},
      {"kAudit", {Table::kAudit, &v1::AuditEntry::default_instance()}},
      {"kSubmission", {Table::kSubmission, &v1::Submission::default_instance()}},
      {"kProject", {Table::kProject, &v1::Project::default_instance()}},
      {"kRevision", {Table::kRevision, &v1::Revision::default_instance()}},
      {"kSubject", {Table::kSubject, &v1::Subject::default_instance()}},
      {"kRun", {Table::kRun, &v1::Run::default_instance()}},
      {"kRunByRevision", {Table::kRunByRevision, &v1::RunId::default_instance()}},
      {"kJob", {Table::kJob, &v1::Job::default_instance()}},
      {"kOpenJob", {Table::kOpenJob, &v1::OpenJob::default_instance()}},
      {"kAttempt", {Table::kAttempt, &v1::Attempt::default_instance()}},
      {"kListing", {Table::kListing, &v1::Listing::default_instance()}},
      {"kLaunch", {Table::kLaunch, &v1::Launch::default_instance()}},
      {"kImported", {Table::kImported, nullptr}},
      {"kRawFile", {Table::kRawFile, &v1::RawFile::default_instance()}},
      {"kLog", {Table::kLog, &v1::LogChunk::default_instance()}},
      {"kConfig", {Table::kConfig, &v1::ProjectConfig::default_instance()}},
      {"kBranch", {Table::kBranch, &v1::Branch::default_instance()}},
      {"kMute", {Table::kMute, &v1::Mute::default_instance()}},
      {"kHealth", {Table::kHealth, &v1::Health::default_instance()}},
      {"kPullRequest", {Table::kPullRequest, &v1::PendingPullRequest::default_instance()}},
      {"kAlert", {Table::kAlert, &v1::Alert::default_instance()}},
      {"kAlertProject", {Table::kAlertProject, nullptr}},
      {"kStretch", {Table::kStretch, &v1::Stretch::default_instance()}},
      {"kStagePlan", {Table::kStagePlan, &v1::StagePlan::default_instance()}},
      {"kRunFile", {Table::kRunFile, &v1::RawFile::default_instance()}},
      {"kInvestigation", {Table::kInvestigation, &v1::Investigation::default_instance()}},
      {"kInvestigationProject", {Table::kInvestigationProject, nullptr}},
  };
  return tables;
}

std::unique_ptr<Message> ParseRecord(const std::string& key, const std::string& value) {
  for (const auto& [name, known] : ReleasedTables()) {
    if (static_cast<char>(known.table) != key.front()) continue;
    if (known.value == nullptr) return nullptr;
    std::unique_ptr<Message> record(known.value->New());
    if (record->ParseFromString(value)) return record;
  }
  throw std::runtime_error("cannot read the record " + absl::CHexEscape(key));
}

void VisitMessages(const Message& message, const std::function<void(const Message&)>& visit) {
  visit(message);
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  for (const FieldDescriptor* field : SetFields(message)) {
    if (field->message_type() == nullptr) continue;
    if (!field->is_repeated()) {
      VisitMessages(reflection.GetMessage(message, field), visit);
      continue;
    }
    for (int at = 0; at < reflection.FieldSize(message, field); ++at)
      VisitMessages(reflection.GetRepeatedMessage(message, field, at), visit);
  }
}

std::vector<std::string> TypesWithUnknowns(const Message& message) {
  std::vector<std::string> types;
  VisitMessages(message, [&](const Message& one) {
    bool unknown = !one.GetReflection()->GetUnknownFields(one).empty();
    for (const FieldDescriptor* field : SetFields(one)) unknown |= HasUnknownValue(one, field);
    if (unknown) types.push_back(one.GetTypeName());
  });
  return types;
}

}  // namespace perflab::test
