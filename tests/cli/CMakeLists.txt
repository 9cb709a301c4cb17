perflab_test(cli SOURCES parts_test.cc uploads_test.cc DEPENDS perflab_cli_parts)
