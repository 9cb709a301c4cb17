#include "analyzer/report/alert_context.h"

#include <optional>

#include "analyzer/report/cell_text.h"
#include "config/code_host.h"
#include "model/alert_queries.h"
#include "model/display_text.h"

namespace perflab::analyzer {
namespace {

std::string RepositoryUrlOf(const v1::Settings& settings) {
  const std::optional<config::CodeHost> host = config::CodeHostOf(settings);
  return host ? config::WebUrlOf(*host) : "";
}

}  // namespace

AlertContext::AlertContext(const AlertReportSources& sources) : AlertReportSources(sources) {
  const bool ends_at_hash = model::ShortId(range().last()) != range().last();
  if (ends_at_hash || !suspects.commits().empty()) repository_url = RepositoryUrlOf(settings());
  std::set<std::string> seen;
  for (const v1::Movement& movement : finding().movements()) {
    if (seen.insert(TitleOf(movement.subject())).second) largest_movements.push_back(&movement);
    const auto series =
        sources.results.Find(movement.subject(), movement.machine(), movement.configuration());
    if (series) platforms.insert(sources.results.series()[*series].platform);
  }
}

std::string AlertContext::KindText() const {
  return model::Capitalised(model::EnumText(alert.kind()));
}

std::string AlertContext::RepositoryLink(const std::string& path) const {
  return repository_url.empty() ? "" : repository_url + path;
}

std::set<std::string> AlertContext::DistinctOverPlatforms(
    const std::function<std::string(const v1::Platform&)>& property) const {
  std::set<std::string> values;
  for (const uint32_t platform : platforms) values.insert(property(results.platforms()[platform]));
  values.erase("");
  return values;
}

const v1::Branch* AlertContext::Branch() const {
  for (const v1::Branch& branch : tracked.branches()) {
    if (alert.branch().empty() ? branch.main() : branch.name() == alert.branch()) return &branch;
  }
  return nullptr;
}

std::string AlertContext::BranchName() const {
  return Branch() == nullptr ? alert.branch() : Branch()->name();
}

}  // namespace perflab::analyzer
