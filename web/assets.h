// The built front end, which is compiled into the program.

#pragma once

#include "absl/strings/string_view.h"

namespace perflab::web {

// "app.js", "standalone.js", "explanation.js", "style.css" or "icon.svg". Empty for any other name.
absl::string_view Asset(absl::string_view name);

}  // namespace perflab::web
