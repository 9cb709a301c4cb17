#include "formats/harnesses/harness.h"

#include <array>

namespace perflab::formats {

#define PERFLAB_HARNESS(function) Harness function();
#include "formats/harnesses/harness_list.inc"
#undef PERFLAB_HARNESS

namespace {

const Harness* FindByFormatOrCommand(absl::string_view format, absl::string_view command) {
  static const std::array harnesses = {
#define PERFLAB_HARNESS(function) function(),
#include "formats/harnesses/harness_list.inc"
#undef PERFLAB_HARNESS
  };
  for (const Harness& harness : harnesses) {
    if (format.empty() ? harness.recognises(command) : format == harness.format) return &harness;
  }
  return nullptr;
}

}  // namespace

absl::string_view FormatOfSuite(absl::string_view format, absl::string_view command) {
  const Harness* harness = FindByFormatOrCommand(format, command);
  return harness == nullptr ? format : harness->format;
}

const Harness* FindHarness(absl::string_view format, absl::string_view command) {
  const Harness* harness = FindByFormatOrCommand(format, command);
  return harness != nullptr && harness->can_narrow(command) ? harness : nullptr;
}

}  // namespace perflab::formats
