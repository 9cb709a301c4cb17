apiVersion: batch/v1
kind: CronJob
metadata:
  name: backup
  namespace: perflab
spec:
  schedule: "17 3 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 3
      # A job that hung would hold up all later ones.
      activeDeadlineSeconds: 21600
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            runAsGroup: 10001
            fsGroup: 10001
            seccompProfile: { type: RuntimeDefault }
          containers:
            - name: backup
              image: perflab
              args:
                - backup
                # In the controller's pod. It must start empty, and a volume's root has lost+found.
                - /var/backups/perflab/lab
                - --keep=14
                - --connection=/etc/perflab/connection.json
              resources:
                requests: { cpu: 10m, memory: 64Mi }
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: { drop: [ALL] }
              volumeMounts:
                - { name: connection, mountPath: /etc/perflab, readOnly: true }
          volumes:
            - { name: connection, secret: { secretName: connection, defaultMode: 0440 } }
