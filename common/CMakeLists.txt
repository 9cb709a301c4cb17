perflab_library(text
  SOURCES text/escape.cc text/glob.cc text/suggest.cc
  DEPENDS ICU::uc)
perflab_library(system
  SOURCES system/files.cc
  DEPENDS perflab_text)
add_subdirectory(archive)
add_subdirectory(formats)
