#include "cli/client/connection_flag.h"

#include "cli/client/connection_file.h"
#include "cli/project/project_file.h"
#include "common/text/escape.h"
#include "config/validate.h"

namespace perflab::cli {

absl::StatusOr<LabClient> ConnectionFlag::Connect() const {
  rpc::SilenceLibraryLogs();
  ASSIGN_OR_RETURN(v1::Connection connection, FindConnection(file_));
  return LabClient(std::move(connection));
}

absl::StatusOr<v1::ProjectConfig> ConnectionFlag::LoadConfig(const std::string& file,
                                                             const std::string& project) const {
  if (project.empty()) {
    ASSIGN_OR_RETURN(v1::ProjectConfig config, LoadProject(file));
    RETURN_IF_ERROR(WithContext(file.empty() ? kProjectFile : file, config::RequireSuite(config)));
    return config;
  }
  if (!file.empty()) return BadInput("give --config or --project, not both");
  ASSIGN_OR_RETURN(const LabClient lab, Connect());
  ASSIGN_OR_RETURN(const v1::Tracked tracked, lab.GetTracked(project));
  if (!tracked.config().suites().empty()) return tracked.config();
  return NotFound("the lab has no suites for ", text::Quoted(project),
                  "; store them with `perflab project configure`, or give --config");
}

}  // namespace perflab::cli
