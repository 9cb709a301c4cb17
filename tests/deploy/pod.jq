# Turns a Pod into an ordinary process. Each volume becomes a path under $work, each port the one
# that $ports gives for it, and each host the loopback address. Nothing else changes. It is an error
# if a path is on no volume, or if no Service of $services leads to the address that is advertised.

# A DaemonSet names its pod's node in an affinity, for the scheduler.
def node:
  .spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution
  .nodeSelectorTerms[0].matchFields[0].values[0];

def container: .spec.containers[0];

def mounts:
  . as $pod
  | [ (container | .volumeMounts[]) as $mount
      | .spec.volumes[]
      | select(.name == $mount.name)
      | { from: $mount.mountPath,
          to: ($work + if .hostPath then "/nodes/\($pod | node)\(.hostPath.path)"
                       elif .persistentVolumeClaim then "/claims/\(.persistentVolumeClaim.claimName)"
                       else "/pods/\($pod.metadata.name)/\(.name)" end),
          kind: (if .secret then "secret"
                 elif .hostPath.type == "FileOrCreate" then "file"
                 else "folder" end),
          secret: .secret.secretName } ];

def local_path($mounts):
  . as $path
  | $mounts
  | map(select(.from as $from | $path + "/" | startswith($from + "/")))
  | (max_by(.from | length) // error("\($path) is on no volume"))
  | .to + $path[.from | length:];

def local_port: $ports[tostring] // error("the container does not declare port \(.)");

def port_number($pod): . as $port | ($pod | container | .ports[] | select(.name == $port).containerPort) // .;

# The hosts at which others reach the pod's --listen port under that same number.
def hosts:
  . as $pod
  | [ (container | .args[] | capture("^--listen=.*:(?<port>.*)").port | tonumber) as $port
      | $services.items[]
      | select(.metadata.namespace == $pod.metadata.namespace)
      | select(.spec.selector | to_entries | all($pod.metadata.labels[.key] == .value))
      | select(any(.spec.ports[]; .port == $port and (.targetPort | port_number($pod)) == $port))
      | "\(.metadata.name).\(.metadata.namespace).svc" ];

# A flag's value, another argument, or a variable's value.
def local_value($mounts):
  if startswith("/") then local_path($mounts)
  elif startswith("0.0.0.0:") then "127.0.0.1:\(ltrimstr("0.0.0.0:") | local_port)"
  else . end;

def local_argument($mounts; $hosts):
  (capture("^(?<flag>--[^=]+=)(?<value>.*)") // {flag: "", value: .}) as {$flag, $value}
  | $flag + if $flag != "--advertise=" then $value | local_value($mounts)
            elif any($hosts[]; . == $value) then "127.0.0.1"
            else error("no Service leads to \($value)") end;

def environment:
  . as $pod
  | [ container | .env[]?
      | { key: .name,
          value: (.value // (select(.valueFrom.fieldRef.fieldPath == "spec.nodeName") | $pod | node)) } ]
  | from_entries;

. as $pod
| mounts as $mounts
| hosts as $hosts
| environment as $environment
| container
| { mounts: $mounts,
    command: [
      "env",
      ($environment | to_entries[] | "\(.key)=\(.value | local_value($mounts))"),
      # Each image's entry point is the program of the same name.
      (.image | sub(":[^:]*$"; "") | sub(".*/"; "")),
      ( .args[]
        | gsub("\\$\\((?<name>\\w+)\\)"; $environment[.name] // error("\(.name) is not set"))
        # A backup's folder is one of the controller's.
        | local_argument(if startswith("/") then $controller_mounts else $mounts end; $hosts) ) ],
    probes: [
      (.startupProbe, .readinessProbe, .livenessProbe) | values | .httpGet
      | "\(.scheme | ascii_downcase)://127.0.0.1:\(.port | port_number($pod) | local_port)\(.path)" ] }
