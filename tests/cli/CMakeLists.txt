perflab_test(cli SOURCES dotnet_projects_test.cc parts_test.cc uploads_test.cc DEPENDS perflab_cli_parts)
