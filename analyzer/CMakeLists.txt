perflab_folder(analyzer/statistics LINKS Boost::headers)
perflab_folder(analyzer/detect USES analyzer/statistics)
perflab_folder(analyzer/experiment USES common/output model)
perflab_folder(analyzer/matrix USES analyzer/statistics config)
perflab_folder(analyzer/evidence
  USES analyzer/experiment analyzer/matrix formats/profiles
  LINKS nlohmann_json::nlohmann_json re2::re2)
perflab_folder(analyzer/history USES analyzer/detect analyzer/matrix)
perflab_folder(analyzer/pacing USES analyzer/matrix)
perflab_folder(analyzer/alerts USES analyzer/history common/output LINKS absl::hash)
perflab_folder(analyzer/investigate USES analyzer/alerts analyzer/evidence)
perflab_folder(analyzer/report USES analyzer/alerts formats/profiles)
perflab_folder(analyzer/html USES analyzer/report common/rpc web LINKS nlohmann_json::nlohmann_json)
perflab_folder(analyzer/release USES analyzer/report)

# At -O2, GCC 12 vectorises none of their loops.
if(NOT PERFLAB_PRECOMPILE)
  foreach(library perflab_analyzer_detect perflab_analyzer_statistics)
    target_compile_options(${library} PRIVATE -ftree-vectorize -fno-math-errno -fno-trapping-math)
  endforeach()
endif()

if(PERFLAB_BUILD_SERVER)
  perflab_folder(analyzer/hosts USES common/http config LINKS nlohmann_json::nlohmann_json)
  perflab_folder(analyzer/controller_client USES analyzer/report common/grpc_client)
  perflab_folder(analyzer/outlets USES analyzer/controller_client analyzer/hosts)
  perflab_folder(analyzer/web
    USES analyzer/controller_client analyzer/html common/http
    LINKS nlohmann_json::nlohmann_json re2::re2)
  perflab_folder(analyzer/tracker USES analyzer/investigate analyzer/outlets)
  perflab_folder(analyzer USES analyzer/tracker analyzer/web common/grpc_server)
endif()
