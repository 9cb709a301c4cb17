add_subdirectory(formats)
perflab_test(common SOURCES config_test.cc text_test.cc DEPENDS perflab_config perflab_output)
