#include "analyzer/history/floors.h"

#include <algorithm>

#include "analyzer/matrix/verdict.h"
#include "config/settings.h"

namespace perflab::analyzer {

detect::Floors FloorsOf(const v1::Rule& rule, const v1::Subject& subject) {
  if (!IsTime(subject))
    return {.relative = config::ThresholdOf(subject, rule.threshold()).relative()};
  return {.relative = std::max(rule.threshold().relative(), rule.noise().relative()),
          .absolute = rule.threshold().nanoseconds(),
          .noise = rule.noise().nanoseconds()};
}

}  // namespace perflab::analyzer
