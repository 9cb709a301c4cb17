#!/usr/bin/env bash
# Writes the API's types for tsc and ESLint. They hold no code, so the build does without them.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

options=(
  onlyTypes=true useJsonWireFormat=true snakeToCamel=false enumsAsLiterals=true forceLong=string
  unrecognizedEnum=false useAsyncIterable=true exportCommonSymbols=false
)
rm -rf build/web-types
mkdir -p build/web-types
protoc -Iproto --plugin=node_modules/.bin/protoc-gen-ts_proto --ts_proto_out=build/web-types \
  "${options[@]/#/--ts_proto_opt=}" proto/perflab/v1/{admin,analyzer,controller,tracking}.proto
