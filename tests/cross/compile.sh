#!/usr/bin/env bash
# compile.sh windows|macos: compiles and lints that system's own sources against its real headers,
# without linking. For macOS it also compiles the rest of the agent and of the client.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
out=build-cross/compile-$1
mkdir -p "$out/include" "$out/configuration"

# These libraries' headers are the same for every system.
ln -sf /usr/include/{absl,boost,CLI,google,grpc,grpcpp,nlohmann,openssl,re2,toml++,unicode} \
  /usr/include/{archive.h,archive_entry.h,pugiconfig.hpp,pugixml.hpp,simdjson.h} "$out/include"
ln -sf /usr/include/*/openssl "$out/configuration"
flags=(-std=c++20 -Wall -Wextra -Wshadow -Wno-missing-field-initializers -Werror -I. '-DPERFLAB_VERSION="0"'
  -isystem build/generated -isystem "$out/include" -isystem "$out/configuration")

# together NAME FILE...: one file that includes them all.
together() {
  printf '#include "%s"\n' "${@:2}" >"$out/$1.cc"
  echo "$out/$1.cc"
}

if [[ $1 == windows ]]; then
  flags+=(-D_WIN32_WINNT=0x0A00 -DNOGDI -DNOMINMAX= -DWIN32_LEAN_AND_MEAN=)
  layer=$(together layer {common/system,agent/machine}/windows/*.cc)
  x86_64-w64-mingw32-g++-posix "${flags[@]}" -fsyntax-only "$layer"
  library=$(dirname "$(x86_64-w64-mingw32-g++-posix -print-libgcc-file-name)")/include/c++
  clang-tidy-19 -quiet "$layer" -- "${flags[@]}" --target=x86_64-w64-mingw32 -Wno-deprecated-declarations \
    -isystem "$library" -isystem "$library/x86_64-w64-mingw32"
  exit
fi

# Apple's library holds std::jthread back.
flags+=(-fexperimental-library -Wno-nullability-completeness)
# It has also dropped std::result_of, which Debian's Asio takes for granted.
flags+=(-DBOOST_ASIO_HAS_STD_INVOKE_RESULT)
layer=$(together layer common/system/posix/*.cc agent/machine/macos/*.cc \
  agent/machine/posix/{access_times,helpers,job_user,process_tree}.cc)
files=("$layer" agent/machine/posix/launcher.cc cli/{main,parse}.cc)
# Every folder of a build without the server.
for folder in agent agent/*/ formats/*/ model config \
  common/{archive,command,git,grpc_client,output,protocol,rpc,system,text} \
  analyzer/{alerts,detect,evidence,experiment,history,html,investigate,matrix,pacing,release,report,statistics} \
  cli/{client,command_line,commands,display,project,result_files}; do
  folder=${folder%/}
  files+=("$(together "${folder//\//-}" "$folder"/*.cc)")
done
for file in "${files[@]}"; do
  echo "macOS: $file" >&2
  zig c++ -target aarch64-macos "${flags[@]}" -g0 -c "$file" -o "$out/discarded.o"
done
