apiVersion: v1
kind: Namespace
metadata:
  name: perflab
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
# Agents keep their identity and the host's lock on the node, and no stricter level allows hostPath.
apiVersion: v1
kind: Namespace
metadata:
  name: perflab-agents
  labels:
    pod-security.kubernetes.io/enforce: privileged
