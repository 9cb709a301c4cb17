# GCC 12.2's std::filesystem takes narrow paths for Latin-1, though it gives them back as UTF-8.
# This builds against a copy of its header that reads UTF-8 too.
find_file(path_header bits/fs_path.h PATHS ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES}
  NO_CMAKE_FIND_ROOT_PATH REQUIRED)
file(READ ${path_header} text)
string(REPLACE "_UCvt : std::codecvt<wchar_t, char, std::mbstate_t>"
  "_UCvt : std::codecvt_utf8_utf16<wchar_t>" text "${text}")
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/mingw/bits/fs_path.h CONTENT "${text}")
target_include_directories(perflab_options SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/mingw)
