apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: agent
  namespace: perflab-agents
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: perflab-agent
  template:
    metadata:
      labels:
        app.kubernetes.io/name: perflab-agent
    spec:
      nodeSelector:
        perflab/agent: "true"
      # Taint the nodes with this key to keep other pods from disturbing measurements.
      tolerations:
        - { key: perflab/agent, operator: Exists }
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      initContainers:
        # The kubelet makes a hostPath folder for root, and fsGroup does not apply to it.
        - name: own-data
          image: perflab-agent
          command: [chown, "10001:10001", /var/lib/perflab-agent]
          securityContext:
            runAsNonRoot: false
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL], add: [CHOWN] }
          volumeMounts:
            - { name: data, mountPath: /var/lib/perflab-agent }
      containers:
        # It listens on nothing, so it has no probes. `perflab machines` shows whether it is online.
        - name: agent
          image: perflab-agent
          args:
            - --connection=/etc/perflab/join.json
            - --data=/var/lib/perflab-agent
            - --name=$(NODE_NAME)
            - --label=pool=kubernetes
          env:
            - { name: NODE_NAME, valueFrom: { fieldRef: { fieldPath: spec.nodeName } } }
            - { name: PERFLAB_HOST_LOCK, value: /run/perflab/host.lock }
            - { name: PERFLAB_LOG_FORMAT, value: json }
          # No limits: a CPU quota would throttle the benchmarks.
          resources:
            requests: { cpu: "1", memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: connection, mountPath: /etc/perflab, readOnly: true }
            - { name: data, mountPath: /var/lib/perflab-agent }
            - { name: lock, mountPath: /run/perflab/host.lock, readOnly: true }
            - { name: lock-queue, mountPath: /run/perflab/host.lock.queue, readOnly: true }
            - { name: home, mountPath: /home/perflab }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: connection, secret: { secretName: join, defaultMode: 0440 } }
        - { name: data, hostPath: { path: /var/lib/perflab-agent, type: DirectoryOrCreate } }
        # The two files through which all agents on a host take turns, in a container or not.
        - { name: lock, hostPath: { path: /tmp/perflab-host.lock, type: FileOrCreate } }
        - { name: lock-queue, hostPath: { path: /tmp/perflab-host.lock.queue, type: FileOrCreate } }
        - { name: home, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
