#include "controller/registry/project_secrets.h"

#include <algorithm>
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "common/text/escape.h"
#include "config/settings.h"
#include "config/validate.h"
#include "controller/store/audit.h"
#include "controller/store/records.h"

namespace perflab::controller {
namespace {

// Masking anything shorter would garble the logs.
constexpr size_t kShortestSecret = 4;
constexpr size_t kLongestSecret = size_t{16} << 10U;
constexpr size_t kMostSecrets = 100;

absl::Status CheckSecret(const v1::Secret& secret) {
  RETURN_IF_ERROR(config::CheckName("project", secret.project()));
  RETURN_IF_ERROR(config::CheckName("secret", secret.name()));
  if (!text::IsMadeOf(secret.name(), "_"))
    return BadInput("a secret's name is an environment variable's: letters, digits and _");
  const std::string& value = secret.value();
  if (!value.empty() && (value.size() < kShortestSecret || value.size() > kLongestSecret ||
                         absl::StrContains(value, '\0'))) {
    return BadInput("a secret is text of 4 bytes to 16 KiB");
  }
  const std::string& url = secret.url();
  if (!url.empty() && !config::IsWebUrl(url)) {
    return BadInput("a secret's URL is one such as https://example.com/team/");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status SetSecret(Store& store, const v1::Secret& secret, const std::string& actor) {
  RETURN_IF_ERROR(CheckSecret(secret));
  ASSIGN_OR_RETURN(const std::vector<v1::Secret> others, SecretsOf(store, secret.project()));
  const bool known = std::ranges::count(others, secret.name(), &v1::Secret::name) > 0;
  const bool deletes = secret.value().empty();
  if (deletes && !known)
    return NotFound("there is no secret ", secret.name(), "; `perflab secret list` shows them");
  if (!known && others.size() >= kMostSecrets)
    return BadInput("a project has at most ", kMostSecrets, " secrets");
  Batch batch;
  RETURN_IF_ERROR(EnsureProject(store, secret.project(), batch));
  const std::string key = Key(Table::kSecret, secret.project(), secret.name());
  if (deletes) {
    batch.Delete(key);
  } else {
    batch.Put(key, secret);
  }
  return WriteAudited(store, std::move(batch), actor, deletes ? "secret.delete" : "secret.set",
                      absl::StrCat(secret.name(), " of ", secret.project()));
}

absl::StatusOr<std::vector<v1::Secret>> SecretsOf(const Store& store, const std::string& project) {
  return store.All<v1::Secret>(Key(Table::kSecret, project));
}

absl::Status RequireSecrets(const Store& store, const v1::ProjectConfig& config) {
  ASSIGN_OR_RETURN(const std::vector<v1::Secret> secrets, SecretsOf(store, config.project()));
  for (const v1::Suite& suite : config.suites()) {
    for (const std::string& name : suite.secrets()) {
      const auto secret = std::ranges::find(secrets, name, &v1::Secret::name);
      if (secret != secrets.end() && secret->url().empty()) continue;
      return NotFound("suite ", text::Quoted(suite.name()), " needs the secret ",
                      text::Quoted(name),
                      "; an admin can store it with `perflab secret set`, without --url");
    }
  }
  return absl::OkStatus();
}

absl::Status RevealSecrets(const Store& store, const std::string& project, v1::Stage& stage) {
  for (v1::Step& step : *stage.mutable_steps()) {
    if (!step.has_build()) continue;
    for (v1::Task& task : *step.mutable_build()->mutable_tasks()) {
      for (auto& [name, value] : *task.mutable_secrets()) {
        ASSIGN_OR_RETURN(const auto secret,
                         store.Find<v1::Secret>(Key(Table::kSecret, project, name)));
        if (secret && secret->url().empty()) value = secret->value();
      }
    }
  }
  return absl::OkStatus();
}

std::map<std::string, std::string> GitLogins(const std::vector<v1::Secret>& secrets) {
  std::map<std::string, std::string> environment;
  int count = 0;
  const auto add_setting = [&](const std::string& key, const std::string& value) {
    environment[absl::StrCat("GIT_CONFIG_KEY_", count)] = key;
    environment[absl::StrCat("GIT_CONFIG_VALUE_", count)] = value;
    ++count;
    environment["GIT_CONFIG_COUNT"] = absl::StrCat(count);
  };
  for (const v1::Secret& secret : secrets) {
    if (secret.url().empty()) continue;
    add_setting(absl::StrCat("http.", secret.url(), ".extraHeader"),
                "Authorization: " + BasicLogin(secret));
    // A redirect would take the header along.
    add_setting(absl::StrCat("http.", secret.url(), ".followRedirects"), "false");
  }
  return environment;
}

const v1::Secret* LoginFor(const std::vector<v1::Secret>& secrets, const std::string& url) {
  const v1::Secret* best = nullptr;
  for (const v1::Secret& secret : secrets) {
    // With its slash, so that example.com does not cover example.com.evil.
    const std::string root = absl::StrCat(absl::StripSuffix(secret.url(), "/"), "/");
    if (secret.url().empty() || !(url + "/").starts_with(root)) continue;
    if (best == nullptr || secret.url().size() > best->url().size()) best = &secret;
  }
  return best;
}

std::string BasicLogin(const v1::Secret& secret) {
  // GitHub and GitLab take a token as the password of any user.
  return "Basic " + absl::Base64Escape(absl::StrContains(secret.value(), ':')
                                           ? secret.value()
                                           : "perflab:" + secret.value());
}

}  // namespace perflab::controller
