# cmake -DFOLDER=dist -DOUTPUT=assets.cc -P embed_assets.cmake
file(GLOB names RELATIVE ${FOLDER} ${FOLDER}/*)
set(source "#include \"web/assets.h\"\nabsl::string_view perflab::web::Asset(absl::string_view name) {\n")
foreach(name ${names})
  file(READ ${FOLDER}/${name} text)
  string(APPEND source "  if (name == \"${name}\") return R\"perflab_asset(${text})perflab_asset\";\n")
endforeach()
file(WRITE ${OUTPUT} "${source}  return {};\n}\n")
