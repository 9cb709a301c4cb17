// Gives every harness any command and any list. An input's first line is the command.
#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_split.h"
#include "common/text/escape.h"
#include "formats/files/read.h"
#include "formats/harnesses/harness.h"
#include "tests/fuzz/require.h"

namespace perflab::fuzz {
namespace {

void Exercise(const formats::Harness& harness, absl::string_view command,
              absl::string_view output) {
  const formats::Invocation list = harness.list(command);
  Require(!list.arguments.empty() || !list.environment.empty(), "listing asks for something");
  const std::vector<std::string> names = harness.parse_list(output);
  if (names.empty()) return;
  Require(std::set(names.begin(), names.end()).size() == names.size(), "no name repeats");
  for (const std::string& name : names) {
    Require(!name.empty() && text::ValidUtf8(name) == name, "names are UTF-8 text");
    Require(harness.matches_glob("*", name), "* wants every name");
    Require(harness.produces(name, name), "a name produces itself");
  }
  harness.matches_glob(command, names.front());
  harness.produces(names.front(), command);
  const formats::Invocation select = harness.select(command, names);
  Require(!select.arguments.empty() || !select.environment.empty(), "selecting asks for something");
}

void Run(absl::string_view bytes) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(bytes, absl::MaxSplits('\n', 1));
  const auto& [command, output] = parts;
  std::vector<std::string> names = formats::FormatNames();
  names.emplace_back();
  for (const std::string& format : names) {
    if (const formats::Harness* harness = formats::FindHarness(format, command)) {
      Exercise(*harness, command, output);
    }
  }
}

}  // namespace
}  // namespace perflab::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  perflab::fuzz::Run({reinterpret_cast<const char*>(data), size});
  return 0;
}
