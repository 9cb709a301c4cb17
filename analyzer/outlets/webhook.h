#pragma once

#include <set>
#include <string>

#include "analyzer/outlets/retries.h"
#include "analyzer/tracker/library.h"

namespace perflab::analyzer {

// Posts JSON whose "text" is what Slack and its likes show. A webhook cannot be asked what it has
// had, so an alert's message whose outcome is unknown is not sent again. Refers to its arguments.
class Webhook {
 public:
  Webhook(const Lab& lab, const v1::Settings& settings, const std::string& url, Retries& retries)
      : lab_(lab), settings_(settings), url_(url), retries_(retries) {}

  // Says that an alert was raised, has a culprit, has closed or is open again.
  absl::Status Tell(Library& library, const v1::Alert& brief) const;

  // Gives the keys of the silences that it has now told of.
  std::set<std::string> Tell(const v1::Health& health) const;

 private:
  // False if it surely did not arrive.
  bool Post(const std::string& text, const v1::Alert* alert) const;

  const Lab& lab_;
  const v1::Settings& settings_;
  const std::string& url_;
  Retries& retries_;
};

}  // namespace perflab::analyzer
