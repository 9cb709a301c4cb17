// Reads any bytes as a perflab.toml, and as a selector.
#include <cstdint>

#include "common/text/escape.h"
#include "config/machine_selector.h"
#include "config/parse.h"
#include "config/validate.h"
#include "tests/fuzz/require.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using perflab::fuzz::Require;
  const std::string text = perflab::text::ValidUtf8({reinterpret_cast<const char*>(data), size});
  const auto config = perflab::config::ParseConfig(text, "/perflab.toml");
  if (config.ok()) {
    Require(perflab::config::CheckProject(*config).ok(), "what the client takes, the lab does");
  } else {
    Require(absl::IsInvalidArgument(config.status()) || absl::IsNotFound(config.status()),
            "it is bad input");
    Require(config.status().message().substr(0, 13) == "/perflab.toml", "an error names the file");
  }
  if (const auto selector = perflab::config::MachineSelector::Parse(text); selector.ok())
    selector->Matches({});
  return 0;
}
