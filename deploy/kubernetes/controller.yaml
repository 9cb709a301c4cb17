apiVersion: v1
kind: Service
metadata:
  name: controller
  namespace: perflab
spec:
  selector:
    app.kubernetes.io/name: perflab-controller
  ports:
    - { name: grpc, port: 7455, targetPort: grpc }
    - { name: metrics, port: 7458, targetPort: metrics }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: controller
  namespace: perflab
spec:
  # A lab has one controller: it alone writes the store.
  replicas: 1
  serviceName: controller
  selector:
    matchLabels:
      app.kubernetes.io/name: perflab-controller
  template:
    metadata:
      labels:
        app.kubernetes.io/name: perflab-controller
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        # Otherwise each start would open the lab's private files to the group.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: controller
          image: perflab
          args:
            - controller
            # Below the volume's root, which the controller cannot make private.
            - --data=/var/lib/perflab/lab
            - --listen=0.0.0.0:7455
            # Connection files get this host with the port above, so the Service must keep that port.
            - --advertise=controller.perflab.svc
            - --metrics=0.0.0.0:7458
          env:
            - { name: PERFLAB_LOG_FORMAT, value: json }
            # For `kubectl exec controller-0 -- perflab ...`.
            - { name: PERFLAB_CONNECTION, value: /var/lib/perflab/lab/connection.json }
          ports:
            - { name: grpc, containerPort: 7455 }
            - { name: metrics, containerPort: 7458 }
          # The kubelet's gRPC probe cannot speak TLS. Its HTTPS probe can, and takes any certificate.
          startupProbe:
            httpGet: { scheme: HTTPS, port: metrics, path: /healthz }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 300
          readinessProbe:
            httpGet: { scheme: HTTPS, port: metrics, path: /healthz }
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { scheme: HTTPS, port: metrics, path: /healthz }
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: { cpu: 500m, memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /var/lib/perflab }
            - { name: backups, mountPath: /var/backups/perflab }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: tmp, emptyDir: {} }
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 50Gi }
    # Give this one a storageClassName that does not fail together with the first.
    - metadata:
        name: backups
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 100Gi }
