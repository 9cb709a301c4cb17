perflab_test(controller
  SOURCES planning_test.cc scheduler_test.cc store_test.cc
  DEPENDS perflab_store)
