#pragma once

#include "analyzer/controller_client/history_reader.h"
#include "common/git/git.h"
#include "common/protocol/json.h"
#include "common/system/log.h"
#include "controller/controller.h"
#include "tests/support/protos.h"
#include "tests/support/testing.h"

namespace perflab::test {

// A controller in this process, with the project "p", and an analyzer's view of it. Nothing runs by
// itself, so a test calls each part in turn.
class LeadingAnalyzerTest : public testing::Test {
 protected:
  LeadingAnalyzerTest() {
    system::SilenceLog();
    Must(admin.Call(&analyzer::TrackingStub::Configure, Proto<v1::ProjectConfig>("project: 'p'")));
    Lead("one");
  }

  void Lead(const std::string& analyzer, bool resign = false) const {
    v1::LeadRequest request;
    request.set_analyzer(analyzer);
    request.set_resign(resign);
    Must(admin.Call(&analyzer::TrackingStub::Lead, request));
  }

  // The lease is short, and a slow test would lose it.
  const analyzer::ControllerClient& Leader() const {
    Lead("one");
    return history_reader.controller();
  }

  // Revisions in [from, to) of one benchmark, which doubles at `step`.
  void Import(int from, int to, int step) const {
    auto message =
        Proto<v1::ImportRequest>("target { project: 'p' history: true } path: 'h.csv' last: true");
    message.set_data("benchmark,revision,value\n");
    for (int revision = from; revision < to; ++revision)
      absl::StrAppend(message.mutable_data(), "b,", revision,
                      revision < step ? ",100\n" : ",200\n");
    const auto context = admin.NewContext(rpc::kQuickCallTimeout);
    v1::ImportResponse response;
    const auto stream = analyzer::ControllerStub(admin.channel()).Import(context.get(), &response);
    stream->WriteLast(message, {});
    Must(admin.TranslateStatus(stream->Finish()));
  }

  rpc::Client PeerFrom(const char* file) const {
    v1::Connection connection = controller->connection();
    if (file != nullptr) Must(rpc::ReadJsonFile(folder / file, connection));
    return {"controller", controller->local_address(), connection.certificate_authority(),
            connection.token()};
  }

  const Scratch folder;
  const std::unique_ptr<controller::Controller> controller = Must(controller::Controller::Start(
      {.data = folder.path(), .listen = {.host = "127.0.0.1"}, .reserved_bytes = 0}));
  const rpc::Client admin = PeerFrom(nullptr);
  analyzer::HistoryReader history_reader{
      analyzer::ControllerClient(PeerFrom(controller::kAnalyzerFile), "one"), {}};
};

// A git repository whose commits are empty.
class Repository {
 public:
  Repository() { Must(git.Run({"init", "-qb", "main"})); }

  std::string Commit() const {
    Must(git.Run({"commit", "-qm", "Change", "--allow-empty"}));
    return Must(git.Run({"rev-parse", "HEAD"}));
  }

  // The text of a ProjectConfig with one suite.
  std::string Config(const std::string& project) const {
    return absl::StrCat(
        "config { project: '", project, "' repository { location: 'file://", folder.path().string(),
        "' } suites { name: 's' run { by_os { key: 'default' ", "value { shell: 'true' } } } } }");
  }

  const Scratch folder;
  const git::Git git{folder.path(),
                     {{"GIT_AUTHOR_NAME", "perflab"},
                      {"GIT_AUTHOR_EMAIL", "perflab@invalid"},
                      {"GIT_COMMITTER_NAME", "perflab"},
                      {"GIT_COMMITTER_EMAIL", "perflab@invalid"}}};
};

}  // namespace perflab::test
