#include "analyzer/web/upload_route.h"

#include <semaphore>
#include "absl/cleanup/cleanup.h"
#include "analyzer/web/request_message.h"
#include "analyzer/web/responses.h"
#include "common/grpc_client/upload.h"
#include "common/protocol/json.h"
#include "common/protocol/time.h"
#include "common/text/escape.h"
#include "formats/core/platform_names.h"
#include "formats/core/read_limits.h"
#include "formats/syntax/dates.h"

namespace perflab::analyzer {

absl::StatusOr<http::Response> Upload(const rpc::Client& controller, const http::Request& request) {
  if (!request.is_write) return BadInput("POST or PUT the result files here");
  auto query = request.query;
  for (const char* own : {"date", "os", "arch", "processor"}) query.erase(own);
  v1::ImportTarget target;
  RETURN_IF_ERROR(ReadQuery(query, target));
  v1::Facts& facts = *target.mutable_facts();
  facts.set_os_version(text::ValidUtf8(request.Parameter("os")));
  facts.set_os(formats::NormaliseOs(facts.os_version()));
  facts.set_arch(formats::NormaliseArch(text::ValidUtf8(request.Parameter("arch"))));
  facts.set_processor(text::ValidUtf8(request.Parameter("processor")));
  if (const std::string written = request.Parameter("date"); !written.empty()) {
    const std::optional<absl::Time> date = formats::ParseIsoDate(written);
    if (!date) return BadInput(text::Quoted(written), " is not an ISO 8601 date; write + as %2B");
    *target.mutable_date() = protocol::ToProto(*date);
  }

  // Each is held in memory whole.
  static std::counting_semaphore uploads(2);
  if (!uploads.try_acquire_for(std::chrono::minutes(1)))
    return absl::UnavailableError("other uploads are under way; try again later");
  const absl::Cleanup release = [] { uploads.release(); };
  ASSIGN_OR_RETURN(std::vector<http::BodyPart> parts, request.read_body(formats::kMaxInputBytes));
  std::vector<rpc::FileToImport> files;
  files.reserve(parts.size());
  for (const http::BodyPart& part : parts)
    files.push_back({.path = part.name.empty() ? "upload" : part.name, .bytes = part.bytes});
  ASSIGN_OR_RETURN(const v1::ImportResponse stored, rpc::ImportFiles(controller, target, files));
  return http::Response{200, rpc::ToApiJson(stored) + "\n", kJsonType};
}

}  // namespace perflab::analyzer
