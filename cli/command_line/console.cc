#include "cli/command_line/console.h"

#include <iostream>
#include <map>

#include "absl/strings/ascii.h"
#include "common/output/quantity.h"
#include "common/protocol/time.h"
#include "common/system/environment.h"
#include "common/text/suggest.h"

namespace perflab::cli {

absl::StatusOr<output::Destination> FormatFlag::Destination() const {
  using output::Format;
  const std::map<std::string, Format> formats = {{"table", Format::kTable},
                                                 {"markdown", Format::kMarkdown},
                                                 {"csv", Format::kCsv},
                                                 {"json", Format::kJson},
                                                 {"jsonl", Format::kJsonLines}};
  if (const auto found = formats.find(absl::AsciiStrToLower(name_)); found != formats.end()) {
    return output::Destination{.out = &std::cout,
                               .format = found->second,
                               .colour = system::IsTerminal(system::Stream::kOutput) &&
                                         system::Environment("NO_COLOR").empty()};
  }
  std::vector<std::string> names;
  names.reserve(formats.size());
  for (const auto& [name, format] : formats) names.push_back(name);
  return BadInput("unknown --format ", text::Quoted(name_), "; ", text::Suggest(name_, names));
}

void SayLine(absl::string_view line) { std::cerr << text::PrintableLines(line) + "\n"; }

void Warn(absl::string_view warning) { Say("perflab: warning: ", warning); }

absl::Status NothingMatches(absl::string_view given) {
  return NotFound("no result matches ", given,
                  "; a pattern must match the whole name, so add * for the rest");
}

output::Field TimeField(const google::protobuf::Timestamp& time) {
  const absl::Time instant = protocol::FromProto(time);
  return {absl::FormatTime("%E4Y-%m-%dT%H:%M:%SZ", instant, absl::UTCTimeZone()),
          absl::FormatTime("%E4Y-%m-%d %H:%M", instant, absl::LocalTimeZone())};
}

output::Field TimeFieldIf(bool present, const google::protobuf::Timestamp& time) {
  return present ? TimeField(time) : output::Field();
}

output::Field RatioField(std::optional<double> ratio) {
  if (!ratio) return {};
  return {*ratio, output::RatioText(*ratio)};
}

std::string DurationText(absl::Duration duration) {
  const absl::Duration step = duration < absl::Hours(1) ? absl::Seconds(1) : absl::Minutes(1);
  return absl::FormatDuration(std::max(absl::Ceil(duration, step), step));
}

void WriteId(uint64_t id, const output::Destination& destination) {
  if (destination.for_people()) {
    *destination.out << id << '\n';
    return;
  }
  output::Sheet sheet(destination, {{.key = "id"}});
  sheet.Add({{id}});
  sheet.Finish();
}

}  // namespace perflab::cli
