#pragma once

namespace perflab::drivers {

// The text of drivers/pytest/perflab_pytest.py.
const char* PytestPlugin();

}  // namespace perflab::drivers
