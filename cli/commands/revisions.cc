#include "cli/client/connection_flag.h"
#include "cli/command_line/console.h"
#include "cli/commands/commands.h"
#include "model/display_text.h"
#include "model/run_queries.h"

namespace perflab::cli {
namespace {

class RevisionsCommand : public Command {
 public:
  Usage Describe() override {
    return {"revisions",
            "List a branch's measured commits and dated releases, newest first",
            {"perflab revisions --project sorting --branch main"},
            Flags{{"--project", "NAME", "The project", &project_, Presence::kRequired},
                  {"--branch", "NAME", "The branch (default: the main one)", &branch_}} +
                format_.flags() + connection_.flags()};
  }

  absl::StatusOr<int> Run() override {
    ASSIGN_OR_RETURN(const output::Destination destination, format_.Destination());
    ASSIGN_OR_RETURN(const LabClient lab, connection_.Connect());
    output::Sheet sheet(destination, {{"revision", "Revision"},
                                      {"kind"},
                                      {"date", "Date"},
                                      {"author", "Author"},
                                      {"subject", "Subject"}});
    v1::ListRevisionsRequest request;
    request.set_project(project_);
    request.set_branch(branch_);
    RETURN_IF_ERROR(lab.controller().ForEachPage(
        &ControllerStub::ListRevisions, request, [&](const v1::ListRevisionsResponse& page) {
          for (const v1::Revision& revision : page.revisions()) {
            sheet.Add({{revision.id(), model::ShortName(revision)},
                       {model::EnumText(revision.kind())},
                       TimeFieldIf(revision.has_date(), revision.date()),
                       {revision.author()},
                       {revision.subject()}});
          }
          return true;
        }));
    sheet.Finish();
    return kExitDone;
  }

 private:
  FormatFlag format_;
  ConnectionFlag connection_;
  std::string project_;
  std::string branch_;
};

}  // namespace

std::unique_ptr<Command> NewRevisions() { return std::make_unique<RevisionsCommand>(); }

}  // namespace perflab::cli
