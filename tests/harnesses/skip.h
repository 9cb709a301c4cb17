#pragma once

#include <gtest/gtest.h>

#include "common/system/environment.h"

// CI sets PERFLAB_REQUIRE_HARNESSES, so that a broken installation cannot pass.
#define SKIP_UNLESS_INSTALLED(installed, name)                                 \
  if (!(installed)) {                                                          \
    ASSERT_EQ(::perflab::system::Environment("PERFLAB_REQUIRE_HARNESSES"), "") \
        << (name) << " is missing";                                            \
    GTEST_SKIP() << (name) << " is missing; `./dev harnesses` installs it";    \
  }
