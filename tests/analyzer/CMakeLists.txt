add_library(perflab_recorded_lab STATIC recorded_lab.cc recorded_launches.cc)
target_link_libraries(perflab_recorded_lab PUBLIC
  perflab_analyzer_investigate perflab_analyzer_pacing perflab_analyzer_report perflab_test_support)

file(GLOB tests CONFIGURE_DEPENDS *_test.cc)
perflab_test(analyzer SOURCES ${tests} seeded_noise.cc
  DEPENDS perflab_recorded_lab perflab_analyzer_release perflab_controller_series)
