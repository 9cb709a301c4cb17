add_subdirectory(formats)
perflab_test(common SOURCES alert_life_test.cc config_test.cc text_test.cc
  DEPENDS perflab_config perflab_output perflab_results)
perflab_test(system SOURCES links_test.cc lock_test.cc)
perflab_test(http_client SOURCES http_client_test.cc DEPENDS perflab_http)
