#pragma once

#include "config/toml_setters.h"
#include "perflab/v1/settings.pb.h"

namespace perflab::config {

// For the top-level tables of perflab.toml that say how results are judged and reported.
Setters SettingsSetters(v1::Settings* settings);

}  // namespace perflab::config
