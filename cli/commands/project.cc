#include "cli/client/connection_flag.h"
#include "cli/command_line/console.h"
#include "cli/command_line/flag_values.h"
#include "cli/commands/commands.h"
#include "cli/project/project_file.h"
#include "cli/project/repository_urls.h"

namespace perflab::cli {
namespace {

class ProjectCommand : public Command {
 public:
  Usage Describe() override {
    return {
        "project",
        "List projects, store one's perflab.toml in the lab, or delete one with all its results",
        {"perflab project list", "perflab project configure",
         "perflab project delete sorting --yes"},
        Flags{{"action", "ACTION", "list, configure or delete", &action_, Presence::kRequired},
              {"name", "NAME", "The project to delete", &name_},
              {"-c,--config", "FILE", "For configure (default: perflab.toml, here or above)",
               &config_},
              {"--yes", "", "Confirm the deletion, which cannot be undone", &confirmed_}} +
            format_.flags() + connection_.flags()};
  }

  absl::StatusOr<int> Run() override {
    enum class Action : uint8_t { kList, kConfigure, kDelete };
    ASSIGN_OR_RETURN(const Action action, ParseChoice<Action>("action", action_,
                                                              {{"list", Action::kList},
                                                               {"configure", Action::kConfigure},
                                                               {"delete", Action::kDelete}}));
    ASSIGN_OR_RETURN(const LabClient lab, connection_.Connect());
    if (action == Action::kList) return List(lab);
    return action == Action::kConfigure ? Configure(lab) : Delete(lab);
  }

 private:
  absl::StatusOr<int> List(const LabClient& lab) const {
    ASSIGN_OR_RETURN(const output::Destination destination, format_.Destination());
    output::Sheet sheet(destination, {{"name", "Project"}, {"created", "Created"}});
    RETURN_IF_ERROR(lab.controller().ForEachPage(
        &ControllerStub::ListProjects, v1::ListProjectsRequest(),
        [&](const v1::ListProjectsResponse& page) {
          for (const v1::Project& project : page.projects())
            sheet.Add({{project.name()}, TimeField(project.create_time())});
          return true;
        }));
    sheet.Finish();
    return kExitDone;
  }

  absl::StatusOr<int> Configure(const LabClient& lab) const {
    ASSIGN_OR_RETURN(v1::ProjectConfig config, LoadProject(config_));
    if (!name_.empty() && name_ != config.project())
      return BadInput("the file is for project ", text::Quoted(config.project()));
    RETURN_IF_ERROR(UseFileUrls(config));
    RETURN_IF_ERROR(lab.controller().Call(&TrackingStub::Configure, config).status());
    Say("Stored the settings of ", config.project(), ".");
    return kExitDone;
  }

  absl::StatusOr<int> Delete(const LabClient& lab) const {
    if (name_.empty() || !confirmed_)
      return BadInput("deleting a project loses all its results for good; give its name and --yes");
    v1::DeleteProjectRequest request;
    request.set_project(name_);
    RETURN_IF_ERROR(
        lab.controller().Call(&AdminStub::DeleteProject, request, kWholeStoreTimeout).status());
    Say("Deleted ", name_, ".");
    return kExitDone;
  }

  FormatFlag format_;
  ConnectionFlag connection_;
  std::string action_;
  std::string name_;
  std::string config_;
  bool confirmed_ = false;
};

}  // namespace

std::unique_ptr<Command> NewProject() { return std::make_unique<ProjectCommand>(); }

}  // namespace perflab::cli
