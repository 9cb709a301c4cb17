set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})

set(services admin agent analyzer controller outbox series tracking)
set(definitions access alert investigation lab matrix result run settings store ${services})
list(TRANSFORM definitions REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/perflab/v1/\\0.proto"
  OUTPUT_VARIABLE protos)

set(message_sources)
set(service_sources)
foreach(name ${definitions})
  set(stem ${generated}/perflab/v1/${name})
  set(outputs ${stem}.pb.cc ${stem}.pb.h)
  set(grpc_flags)
  list(APPEND message_sources ${stem}.pb.cc)
  if(name IN_LIST services)
    list(APPEND outputs ${stem}.grpc.pb.cc ${stem}.grpc.pb.h)
    list(APPEND service_sources ${stem}.grpc.pb.cc)
    set(grpc_flags --grpc_out=${generated}
      --plugin=protoc-gen-grpc=${GRPC_PLUGIN})
  endif()
  add_custom_command(OUTPUT ${outputs} DEPENDS ${protos} VERBATIM
    COMMAND ${PROTOC} -I${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=${generated} ${grpc_flags}
            ${CMAKE_CURRENT_SOURCE_DIR}/perflab/v1/${name}.proto)
endforeach()

add_custom_target(perflab_generated DEPENDS ${message_sources} ${service_sources})

# Messages apart from services, so that logic can use them without gRPC.
add_library(perflab_proto_messages STATIC ${message_sources})
target_include_directories(perflab_proto_messages SYSTEM PUBLIC ${generated})
target_link_libraries(perflab_proto_messages PUBLIC protobuf::libprotobuf)
add_dependencies(perflab_proto_messages perflab_generated)
set_target_properties(perflab_proto_messages PROPERTIES UNITY_BUILD OFF)

add_library(perflab_proto_services STATIC ${service_sources})
target_link_libraries(perflab_proto_services PUBLIC perflab_proto_messages gRPC::grpc++)
perflab_optimize(perflab_proto_services 1)

set_target_properties(perflab_proto_messages PROPERTIES PERFLAB_ALLOWED_FOLDERS proto/messages)
set_target_properties(perflab_proto_services PROPERTIES
  PERFLAB_ALLOWED_FOLDERS "proto/messages;proto/services")

list(TRANSFORM definitions APPEND .pb.h)
list(TRANSFORM services APPEND .grpc.pb.h)
set(perflab_api_headers ${definitions} ${services} PARENT_SCOPE)

if(PERFLAB_BUILD_CLIENT)
  install(DIRECTORY perflab DESTINATION ${CMAKE_INSTALL_DATADIR}/perflab/proto COMPONENT client)
endif()
