perflab_test(tracking
  SOURCES delivery_test.cc detection_test.cc investigator_test.cc watcher_test.cc worker_test.cc
  DEPENDS perflab_analyzer perflab_controller)
