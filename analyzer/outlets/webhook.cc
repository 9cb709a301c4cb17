// The outlet that posts JSON whose "text" is what Slack and its likes show: that an alert was
// raised, has a culprit, has closed or is open again, and what has fallen silent.
#include <map>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "analyzer/hosts/json_fields.h"
#include "analyzer/outlets/outlet_list.h"
#include "common/http/client.h"
#include "common/protocol/time.h"
#include "common/rpc/secrets.h"
#include "common/system/log.h"
#include "common/system/stop.h"
#include "common/text/escape.h"
#include "config/code_host.h"
#include "config/settings.h"
#include "model/alert_queries.h"
#include "model/display_text.h"

namespace perflab::analyzer {
namespace {

constexpr size_t kMostSilencesInMessage = 20;
// Slack takes one message a second.
constexpr absl::Duration kBetweenPosts = absl::Seconds(1);
// A message is worth more with the link to its issue.
constexpr absl::Duration kLongestWaitForIssue = absl::Seconds(30);

// Slack's three control characters, and whatever its likes would take for a mention.
std::string EscapeSlack(absl::string_view text) {
  return absl::StrReplaceAll(text::PrintableLines(text),
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"@", "@\u200b"}});
}

std::string BodyAbout(const v1::Alert& alert, const std::string& title, const std::string& id) {
  std::string text = absl::StrCat(title, "\n", model::AlertStatusText(alert));
  if (!alert.filing().url().empty()) absl::StrAppend(&text, "\n", alert.filing().url());
  const Json about = {{"id", alert.id()},
                      {"project", alert.project()},
                      {"state", model::EnumText(alert.state())},
                      {"kind", model::EnumText(alert.kind())},
                      {"first_revision", alert.finding().range().first()},
                      {"last_revision", alert.finding().range().last()},
                      {"culprit", alert.culprit()},
                      {"issue", alert.filing().url()}};
  return Json{{"text", EscapeSlack(text)}, {"alert", about}, {"message_id", id}}.dump();
}

// What must change for the webhook to be told again.
std::string AnnouncedState(const v1::Alert& alert) {
  return absl::StrCat(model::IsOpen(alert) ? "open " : "closed ", alert.culprit());
}

class Webhook final : public Outlet {
 public:
  Webhook(const HistoryReader& history_reader, ProjectHealth& health)
      : history_reader_(history_reader), health_(health) {}

  std::string name() const override { return "the webhook"; }
  bool IsSetUp(const v1::Settings& settings) const override { return !settings.webhook().empty(); }
  bool KeepsOrder() const override { return true; }

  absl::StatusOr<absl::Time> Collect(const ProjectSnapshot& project,
                                     const Enqueue& enqueue) override {
    ASSIGN_OR_RETURN(
        const std::vector<v1::Alert> alerts,
        history_reader_.controller().Alerts(project.tracked.config().project(), /*whole=*/false));
    absl::Time due = absl::InfiniteFuture();
    absl::Status collected;
    for (const v1::Alert& brief : alerts) {
      const std::string& told = brief.filing().webhook_told();
      if (AnnouncedState(brief) == told ||
          (told.empty() && !ShouldAnnounce(project.settings(), brief)))
        continue;
      if (const absl::Time ready = ReadyTime(project.settings(), brief); ready > absl::Now()) {
        due = std::min(due, ready);
        continue;
      }
      collected.Update(CollectAlert(brief.id(), enqueue));
    }
    collected.Update(CollectSilences(project.tracked.health(), enqueue));
    RETURN_IF_ERROR(collected);
    return due;
  }

  SendResult Send(const ProjectSnapshot& project, const v1::OutboxMessage& message) override {
    if (project.settings().dry_run()) {
      const Json body = Json::parse(message.body(), nullptr, /*allow_exceptions=*/false);
      system::Log("would post, but for dry_run: ", TextAt(body, "/text"));
      return {};
    }
    const std::string& url = project.secrets.webhook_url();
    if (!config::IsWebUrl(url))
      return {BadInput("the secret ", project.settings().webhook(), " does not hold a URL")};
    system::WaitForStop(last_post_ + kBetweenPosts - absl::Now());
    const absl::StatusOr<http::ClientResponse> answer =
        http::Send({"POST", url, {}, message.body()});
    last_post_ = absl::Now();
    if (!answer.ok() || answer->ok()) return {answer.status()};
    int64_t seconds = 0;
    const bool told_when = absl::SimpleAtoi(answer->Header("retry-after"), &seconds);
    return {Failure("it answered ", answer->status), absl::Seconds(told_when ? seconds : 0)};
  }

 private:
  // The first message about an alert waits a little for the alert's issue.
  absl::Time ReadyTime(const v1::Settings& settings, const v1::Alert& brief) {
    const v1::Filing& filing = brief.filing();
    const bool files_issues = config::CodeHostOf(settings) && !settings.dry_run();
    const bool issue_is_pending = filing.url().empty() && filing.problem().empty();
    if (!files_issues || !issue_is_pending || !filing.webhook_told().empty())
      return absl::InfinitePast();
    first_seen_.try_emplace(brief.id(), absl::Now());
    return first_seen_.at(brief.id()) + kLongestWaitForIssue;
  }

  // In the outbox first, and noted then. After a crash in between, its key is there already.
  absl::Status CollectAlert(uint64_t id, const Enqueue& enqueue) {
    ASSIGN_OR_RETURN(const v1::Alert alert, history_reader_.controller().Alert(id));
    ASSIGN_OR_RETURN(const v1::AlertReport report,
                     history_reader_.Report(alert, output::Style::kPlain));
    const int64_t changed =
        absl::ToUnixMicros(protocol::FromProto(alert.events().rbegin()->time()));
    const std::string key = absl::StrCat("alert ", id, " at ", changed);
    RETURN_IF_ERROR(enqueue({MessageOf(key, BodyAbout(alert, report.title(), rpc::Digest(key)))}));
    first_seen_.erase(id);
    const auto note = [&](v1::Alert& now) {
      now.mutable_filing()->set_webhook_told(AnnouncedState(alert));
    };
    return history_reader_.controller().ChangeAlert(id, note).status();
  }

  absl::Status CollectSilences(const v1::Health& health, const Enqueue& enqueue) {
    std::set<std::string> keys;
    std::string text = absl::StrCat("[Perf] Not all of ", health.project(), " is being measured:");
    for (const v1::Health::Silence& silence : health.silences()) {
      if (silence.told()) continue;
      keys.insert(silence.key());
      if (keys.size() <= kMostSilencesInMessage) absl::StrAppend(&text, "\n", silence.text());
    }
    if (keys.empty()) return absl::OkStatus();
    if (keys.size() > kMostSilencesInMessage)
      absl::StrAppend(&text, "\n`perflab alerts` has the rest.");
    // The same things may fall silent again another day.
    ASSIGN_OR_RETURN(const std::string id, rpc::NewToken());
    RETURN_IF_ERROR(
        enqueue({MessageOf("silence " + rpc::Digest(absl::StrJoin(keys, "\n")),
                           Json{{"text", EscapeSlack(text)}, {"message_id", id}}.dump())}));
    return health_.MarkTold(keys);
  }

  const HistoryReader& history_reader_;
  ProjectHealth& health_;
  std::map<uint64_t, absl::Time> first_seen_;  // Of the alerts that wait for their issue.
  absl::Time last_post_ = absl::InfinitePast();
};

}  // namespace

std::unique_ptr<Outlet> NewWebhook(const OutletDependencies& dependencies) {
  return std::make_unique<Webhook>(dependencies.history_reader, dependencies.health);
}

}  // namespace perflab::analyzer
