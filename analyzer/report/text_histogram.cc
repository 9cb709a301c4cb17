#include "analyzer/report/text_histogram.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "common/output/quantity.h"
#include "formats/core/result.h"

namespace perflab::analyzer {

void WriteHistogram(const std::string& heading, const v1::Subject& subject,
                    const v1::Distribution& distribution, output::Page& page) {
  constexpr uint64_t kLongestBar = 60;
  const v1::Histogram& histogram = distribution.histogram();
  if (histogram.counts().empty()) return;
  // Any other unit is the user's text, which has no place in a figure.
  const bool own_unit =
      subject.unit() == formats::kNanoseconds || subject.unit() == formats::kBytes;
  const auto edge = [&](int bin) {
    return output::QuantityText(histogram.start() + bin * histogram.width(),
                                own_unit ? subject.unit() : "");
  };
  const uint64_t tallest = std::max<uint64_t>(kLongestBar, std::ranges::max(histogram.counts()));
  std::vector<std::string> lines;
  for (int bin = 0; bin < histogram.counts_size(); ++bin) {
    const uint64_t count = histogram.counts(bin);
    const std::string bar((count * kLongestBar + tallest - 1) / tallest, '@');
    lines.push_back(absl::StrFormat("[%10s ; %10s%c |%s", edge(bin), edge(bin + 1),
                                    bin + 1 < histogram.counts_size() ? ')' : ']',
                                    count == 0 ? "" : absl::StrFormat(" %s %d", bar, count)));
  }
  page.Heading(heading);
  page.Preformatted(lines);
}

}  // namespace perflab::analyzer
