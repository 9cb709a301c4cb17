#include "analyzer/outlets/outlet.h"

#include "model/alert_queries.h"

namespace perflab::analyzer {

v1::OutboxMessage MessageOf(const std::string& key, const std::string& body) {
  v1::OutboxMessage message;
  message.set_key(key);
  message.set_body(body);
  return message;
}

bool ShouldAnnounce(const v1::Settings& settings, const v1::Alert& alert) {
  if (!model::IsOpen(alert)) return false;
  if (alert.filing().asked()) return true;
  if (alert.finding().old() || alert.confirmation() == v1::CONFIRMATION_PENDING) return false;
  return alert.kind() == v1::Alert::KIND_REGRESSION || settings.file_improvements();
}

}  // namespace perflab::analyzer
