#include "agent/daemon/identity.h"

#include "agent/machine/platform.h"
#include "common/grpc_client/client.h"
#include "common/protocol/json.h"
#include "common/rpc/connection.h"
#include "common/rpc/secrets.h"
#include "common/status/status.h"
#include "common/system/log.h"
#include "common/system/stop.h"
#include "common/text/escape.h"
#include "perflab/v1/agent.grpc.pb.h"

namespace perflab::agent {
namespace {

constexpr uint32_t kFolderFormat = 1;

absl::StatusOr<v1::Machine> Enroll(const v1::Connection& join, const std::string& token,
                                   const std::string& name) {
  v1::EnrollRequest request;
  *request.mutable_facts() = DetectFacts();
  request.set_name(name.empty() ? request.facts().host() : text::ValidUtf8(name));
  request.set_token(token);
  const rpc::Client controller("controller", join.controller(), join.certificate_authority(),
                               join.token());
  for (bool first = true;; first = false) {
    controller.WaitForConnection();
    absl::StatusOr<v1::Machine> machine = controller.Call(&v1::Agents::Stub::Enroll, request);
    if (!absl::IsUnavailable(machine.status())) return machine;
    if (first) system::Log(machine.status().message(), "; trying again until it answers");
    if (system::WaitForStop(absl::Milliseconds(500))) return machine;
  }
}

}  // namespace

std::filesystem::path IdentityFile(const std::filesystem::path& data) {
  return data / "identity.json";
}

absl::StatusOr<v1::AgentIdentity> EnsureEnrolled(const std::filesystem::path& data,
                                                 const std::optional<v1::Connection>& invitation,
                                                 const std::string& name) {
  const std::filesystem::path file = IdentityFile(data);
  v1::AgentIdentity identity;
  RETURN_IF_ERROR(rpc::ReadJsonFileIfExists(file, identity).status());
  if (identity.format_version() > kFolderFormat) {
    return BadInput(file.string(), " has format ", identity.format_version(), ", and this agent ",
                    "knows only up to ", kFolderFormat, "; upgrade perflab-agent");
  }
  const bool enrolled = !identity.name().empty();
  if (enrolled && !name.empty() && name != identity.name()) {
    return BadInput(data.string(), " belongs to the machine ", text::Quoted(identity.name()),
                    "; give another --data for a second machine");
  }
  if (!invitation) {
    if (enrolled) return identity;
    return BadInput("this machine has not joined a lab; an admin gets the command for that from ",
                    "`perflab token create --role join`");
  }

  const v1::Connection& join = *invitation;
  v1::Connection& saved = *identity.mutable_connection();
  if (enrolled && saved.certificate_authority() != join.certificate_authority()) {
    return BadInput(data.string(), " is enrolled in another lab; give another --data, or delete ",
                    file.string());
  }
  identity.set_format_version(kFolderFormat);
  saved.set_controller(join.controller());
  saved.set_certificate_authority(join.certificate_authority());
  if (saved.token().empty()) {
    ASSIGN_OR_RETURN(*saved.mutable_token(), rpc::NewToken());
  }
  RETURN_IF_ERROR(rpc::WriteSecretJsonFile(file, identity));
  if (enrolled) return identity;

  ASSIGN_OR_RETURN(const v1::Machine machine, Enroll(join, saved.token(), name));
  identity.set_name(machine.name());
  RETURN_IF_ERROR(rpc::WriteSecretJsonFile(file, identity));
  return identity;
}

absl::Status SaveSettings(const std::filesystem::path& data, const std::vector<std::string>& labels,
                          const std::string& job_user, v1::AgentIdentity& identity) {
  if (labels.empty() && job_user.empty()) return absl::OkStatus();
  if (!job_user.empty()) identity.set_job_user(job_user);
  if (!labels.empty()) identity.clear_labels();
  for (const std::string& label : labels) {
    if (!label.empty()) identity.add_labels(text::ValidUtf8(label));
  }
  return rpc::WriteSecretJsonFile(IdentityFile(data), identity);
}

}  // namespace perflab::agent
