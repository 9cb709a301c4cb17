# Bundles the front end with the packages of the lock file, and compiles it into a library.
find_program(NODE node REQUIRED)
find_program(NPM NAMES npm.cmd npm REQUIRED)

set(modules ${CMAKE_CURRENT_BINARY_DIR}/node_modules)
set(manifests ${PROJECT_SOURCE_DIR}/package.json ${PROJECT_SOURCE_DIR}/package-lock.json)
add_custom_command(OUTPUT ${modules}/.package-lock.json DEPENDS ${manifests} VERBATIM
  COMMAND ${CMAKE_COMMAND} -E copy ${manifests} .
  COMMAND ${NPM} ci --omit=dev --ignore-scripts --no-audit --no-fund --loglevel=error)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.ts *.tsx *.css *.svg)
set(assets ${PROJECT_BINARY_DIR}/generated/assets.cc)
set(bundle ${CMAKE_COMMAND} -E env NODE_PATH=${modules} ${NODE} ${modules}/esbuild/bin/esbuild
           --bundle --minify --jsx=automatic --jsx-import-source=preact
           --target=es2022 --outdir=dist --log-level=warning)
# All styles are in style.css, so those that a script's packages import are dropped.
add_custom_command(OUTPUT ${assets} DEPENDS ${modules}/.package-lock.json ${sources} VERBATIM
  COMMAND ${bundle} --loader:.css=empty ${CMAKE_CURRENT_SOURCE_DIR}/app.tsx
          ${CMAKE_CURRENT_SOURCE_DIR}/standalone.tsx ${CMAKE_CURRENT_SOURCE_DIR}/explanation.tsx
  COMMAND ${bundle} --loader:.svg=copy ${CMAKE_CURRENT_SOURCE_DIR}/style.css
          ${CMAKE_CURRENT_SOURCE_DIR}/icon.svg
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/dist -DOUTPUT=${assets}
          -P ${PROJECT_SOURCE_DIR}/cmake/embed_assets.cmake)
perflab_folder(web GENERATED ${assets})
