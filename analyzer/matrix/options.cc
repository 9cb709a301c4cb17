#include "analyzer/matrix/options.h"

#include <cmath>

#include "common/status/status.h"
#include "config/machine_selector.h"
#include "config/settings.h"

namespace perflab::analyzer {

absl::StatusOr<v1::MatrixOptions> CompleteOptions(v1::MatrixOptions options) {
  const v1::Rule usual = config::DefaultRule();
  if (!options.has_threshold()) *options.mutable_threshold() = usual.threshold();
  if (!options.has_noise()) *options.mutable_noise() = usual.noise();
  if (!options.has_launch_spread()) options.set_launch_spread(kUsualLaunchSpread);
  if (!std::isfinite(options.launch_spread()) || options.launch_spread() < 0)
    return BadInput("the spread between launches must be finite and not negative");
  RETURN_IF_ERROR(config::CheckRule(RuleOf(options, "")));
  for (const v1::Rule& rule : options.rules()) RETURN_IF_ERROR(config::CheckRule(rule));
  RETURN_IF_ERROR(config::MachineSelector::Parse(options.selector()).status());
  return options;
}

v1::Rule RuleOf(const v1::MatrixOptions& options, const std::string& benchmark) {
  v1::Rule rule;
  *rule.mutable_threshold() = options.threshold();
  *rule.mutable_noise() = options.noise();
  return config::RuleFor(options.rules(), benchmark, std::move(rule));
}

v1::MatrixOptions OptionsOf(const v1::Criteria& criteria) {
  v1::MatrixOptions options;
  if (criteria.has_threshold()) *options.mutable_threshold() = criteria.threshold();
  if (criteria.has_noise()) *options.mutable_noise() = criteria.noise();
  *options.mutable_rules() = criteria.rules();
  *options.mutable_metrics() = criteria.metrics();
  return options;
}

v1::Criteria CriteriaOf(const v1::MatrixOptions& options) {
  v1::Criteria criteria;
  if (options.has_threshold()) *criteria.mutable_threshold() = options.threshold();
  if (options.has_noise()) *criteria.mutable_noise() = options.noise();
  *criteria.mutable_rules() = options.rules();
  *criteria.mutable_metrics() = options.metrics();
  return criteria;
}

}  // namespace perflab::analyzer
