perflab_library(archive
  SOURCES archive.cc
  DEPENDS perflab_system LibArchive::LibArchive)
