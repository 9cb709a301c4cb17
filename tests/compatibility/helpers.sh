# Functions for the commands of the releases' transcripts.
# shellcheck shell=bash

# For a lab on a copy of a release's data. However old that is, nothing in it expires or times out.
# shellcheck disable=SC2034 # The transcripts use it.
lab_flags=(--data "$HOME/lab" --listen 127.0.0.1:0 --keep-logs 36500d --keep-raw 36500d --lease 1h
  --offline-limit 1h)

# eventually COMMAND...: repeats it until it succeeds, for two minutes at most.
eventually() {
  local deadline=$((SECONDS + 120))
  until "$@"; do
    ((SECONDS < deadline)) || return 1
    sleep 0.1
  done
}

# connection KEY: a value of the lab's connection file.
connection() { sed -nE "s/^ *\"$1\": *\"(.*)\",?\$/\\1/p" "$PERFLAB_CONNECTION" | grep .; }

# request PATH [CURL_FLAG...]: asks the lab's web port, as its admin.
request() {
  local base
  base=$(connection web) || return
  curl --silent --show-error --noproxy '*' --header "Authorization: Bearer $(connection token)" \
    "${base%/}$1" "${@:2}"
}

# web PATH [CURL_FLAG...]: the body of an answer, which must be no error.
web() { request "$@" --fail-with-body; }

# route PATH [CURL_FLAG...]: the path, and its answer's status and media type.
route() {
  local answer
  answer=$(request "$@" --output /dev/null --write-out '%{http_code} %{content_type}') || return
  echo "${1%%\?*} ${answer%%;*}"
}

# api_routes: the release's methods that the web port serves. Each refuses a query that it cannot
# read, and so does nothing, while any other path is not found.
api_routes() {
  local method answer
  while read -r method; do
    answer=$(route "/api/v1/$method?no_such_field=1")
    [[ $answer != *' 400 '* ]] || echo "${answer%% *}"
  done < <(sed -nE 's/^rpc perflab\.v1\.([A-Za-z]+)\.([A-Za-z]+).*/\1\/\2/p' "$RELEASE/protocol.txt")
}

# metrics PATH: asks the metrics port of the lab that logs to ~/lab.log.
metrics() {
  local port
  port=$(sed -nE 's|.*https://127\.0\.0\.1:([0-9]+)/metrics.*|\1|p' ~/lab.log | grep .) || return
  curl --silent --show-error --fail --noproxy '*' --cacert ~/lab/secrets/authority.pem \
    --resolve "perflab:$port:127.0.0.1" --header "Authorization: Bearer $(connection token)" \
    "https://perflab:$port$1"
}

# usage PROGRAM [COMMAND]: a line for each flag and argument in its --help, and in its commands'. Only
# the first column is read, which the flag library writes.
usage() {
  local help command
  help=$("$@" --help) || return
  awk -v name="${*: -1}:" '
    /^[A-Za-z]+:$/ { section = $0 }
    !/^  [^ ]/ || (section != "Options:" && section != "Positionals:") { next }
    {
      split(substr($0, 3), columns, /  +/)
      sub(/ (Excludes|Needs):.*/, "", columns[1])
      count = split(columns[1], words, " ")
      gsub(/,/, " ", words[1])
      line = name " " (section == "Options:" ? words[1] : "argument-" ++position)
      kind = "switch"; need = " optional"; rest = ""
      for (at = 2; at <= count; at++) {
        if (words[at] == "REQUIRED") need = ""
        else if (words[at] == "...") rest = rest " several"
        else if (words[at] ~ /^\(Env:/) rest = rest " " words[at]
        else kind = "value"
      }
      print line " " kind rest need
    }' <<<"$help"
  (($# == 1)) || return 0
  while read -r command; do
    usage "$1" "$command" || return
  done < <(awk '/^[A-Za-z]+:$/ { section = $0 } section == "Subcommands:" && /^  [^ ]/ { print $1 }' <<<"$help")
}
