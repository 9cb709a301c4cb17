apiVersion: v1
kind: Service
metadata:
  name: analyzer
  namespace: perflab
spec:
  selector:
    app.kubernetes.io/name: perflab-analyzer
  ports:
    - { name: grpc, port: 7456, targetPort: grpc }
    - { name: web, port: 7457, targetPort: web }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: analyzer
  namespace: perflab
spec:
  # All serve. The one that holds the lease also detects and files.
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: perflab-analyzer
  template:
    metadata:
      labels:
        app.kubernetes.io/name: perflab-analyzer
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: perflab-analyzer
      containers:
        - name: analyzer
          image: perflab
          args:
            - analyzer
            - --connection=/etc/perflab/analyzer.json
            - --listen=0.0.0.0:7456
            # The Service and not the pod, so that clients reach whichever replica is up.
            - --advertise=analyzer.perflab.svc
            - --web=0.0.0.0:7457
          env:
            - { name: PERFLAB_LOG_FORMAT, value: json }
          ports:
            - { name: grpc, containerPort: 7456 }
            - { name: web, containerPort: 7457 }
          readinessProbe:
            httpGet: { port: web, path: /healthz }
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { port: web, path: /healthz }
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: { cpu: 500m, memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: connection, mountPath: /etc/perflab, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: connection, secret: { secretName: analyzer, defaultMode: 0440 } }
        - { name: tmp, emptyDir: {} }
