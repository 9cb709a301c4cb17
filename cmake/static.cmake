# Debian's CMake packages name only shared libraries, though the static ones lie beside them.
if(PERFLAB_BUILD_CLIENT)
  message(FATAL_ERROR "Only the agent can be static; add -DPERFLAB_BUILD_CLIENT=OFF")
endif()

get_directory_property(imported IMPORTED_TARGETS)
foreach(target ${imported})
  foreach(property IMPORTED_LOCATION IMPORTED_LOCATION_NONE IMPORTED_LOCATION_RELEASE)
    get_target_property(location ${target} ${property})
    if(location MATCHES "^(.*)\\.so[.0-9]*$")
      set_target_properties(${target} PROPERTIES ${property} ${CMAKE_MATCH_1}.a)
    endif()
  endforeach()
endforeach()

# What those libraries need in turn.
pkg_check_modules(needed REQUIRED grpc++ libarchive icu-uc)
list(TRANSFORM needed_STATIC_LIBRARIES PREPEND -l)
list(JOIN needed_STATIC_LIBRARIES " " libraries)
set(CMAKE_CXX_STANDARD_LIBRARIES "-Wl,--start-group ${libraries} -Wl,--end-group")
