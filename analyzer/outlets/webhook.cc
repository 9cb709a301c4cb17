#include "analyzer/outlets/webhook.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "analyzer/outlets/issues.h"
#include "common/config/settings.h"
#include "common/results/alerts.h"
#include "common/system/log.h"
#include "common/text/escape.h"

namespace perflab::analyzer {
namespace {

constexpr const char* kWebhookWork = "webhook";
constexpr size_t kMostSilencesInMessage = 20;

// Slack's three control characters, and whatever its likes would take for a mention.
std::string EscapeSlack(absl::string_view text) {
  return absl::StrReplaceAll(text::PrintableLines(text),
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"@", "@\u200b"}});
}

}  // namespace

bool Webhook::Post(const std::string& text, const v1::Alert* alert) const {
  if (settings_.dry_run()) {
    system::Log("would post, but for dry_run: ", text);
    return true;
  }
  Json body = {{"text", EscapeSlack(text)}};
  if (alert != nullptr) {
    body["alert"] = {{"id", alert->id()},
                     {"project", alert->project()},
                     {"state", results::WordOf(alert->state())},
                     {"kind", results::WordOf(alert->kind())},
                     {"first_revision", alert->finding().range().first()},
                     {"last_revision", alert->finding().range().last()},
                     {"culprit", alert->culprit()},
                     {"issue", alert->filing().url()}};
  }
  const absl::StatusOr<http::Answer> answer =
      config::IsWebUrl(url_) ? http::Send({"POST", url_, {}, body.dump()})
                             : BadInput("the secret ", settings_.webhook(), " does not hold a URL");
  // Slack takes one message a second.
  absl::SleepFor(absl::Seconds(1));
  if (answer.ok() ? answer->ok() : absl::IsUnknown(answer.status())) return true;
  int64_t seconds = 0;
  const bool told_when = answer.ok() && absl::SimpleAtoi(answer->Header("retry-after"), &seconds);
  retries_.Postpone(kWebhookWork, told_when ? absl::Seconds(seconds) : absl::Minutes(1));
  system::Log("the webhook failed: ", answer.ok() ? absl::StrCat("it answered ", answer->status)
                                                  : std::string(answer.status().message()));
  return false;
}

absl::Status Webhook::Tell(Library& library, const v1::Alert& brief) const {
  const std::string& earlier = brief.filing().webhook_told();
  const std::string news =
      absl::StrCat(results::IsOpen(brief) ? "open " : "closed ", brief.culprit());
  if (news == earlier || (earlier.empty() && !IsForOutside(settings_, brief)) ||
      !retries_.IsDue(kWebhookWork))
    return absl::OkStatus();
  const auto note = [&](const std::string& told) {
    return lab_.Change(brief.id(),
                       [&](v1::Alert& alert) { alert.mutable_filing()->set_webhook_told(told); });
  };
  ASSIGN_OR_RETURN(const v1::Alert whole, lab_.Alert(brief.id()));
  ASSIGN_OR_RETURN(const v1::AlertReport report, library.Report(whole, output::Style::kPlain));
  ASSIGN_OR_RETURN(const v1::Alert alert, note(news));
  std::string text = absl::StrCat(report.title(), "\n", results::NewsOf(alert));
  if (!alert.filing().url().empty()) absl::StrAppend(&text, "\n", alert.filing().url());
  return Post(text, &alert) ? absl::OkStatus() : note(earlier).status();
}

std::set<std::string> Webhook::Tell(const v1::Health& health) const {
  std::set<std::string> keys;
  if (settings_.webhook().empty() || !retries_.IsDue(kWebhookWork)) return keys;
  std::string text = absl::StrCat("[Perf] Not all of ", health.project(), " is being measured:");
  for (const v1::Health::Silence& silence : health.silences()) {
    if (silence.told()) continue;
    keys.insert(silence.key());
    if (keys.size() <= kMostSilencesInMessage) absl::StrAppend(&text, "\n", silence.text());
  }
  if (keys.size() > kMostSilencesInMessage)
    absl::StrAppend(&text, "\n`perflab alerts` has the rest.");
  return keys.empty() || Post(text, nullptr) ? keys : std::set<std::string>();
}

}  // namespace perflab::analyzer
