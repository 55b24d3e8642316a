# A nightly logical backup of one server.
# The secret lifeboat holds DB_PASSWORD, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
apiVersion: v1
kind: ConfigMap
metadata:
  name: lifeboat-nightly
data:
  lifeboat.toml: |
    [servers.main]
    host = "mysql"
    user = "lifeboat_backup"
    password-env = "DB_PASSWORD"

    [repositories.primary]
    location = "s3://acme-backups/db1"

    [profiles.nightly]
    server = "main"
    repository = "primary"
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: lifeboat-nightly
spec:
  schedule: "15 1 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 21600
  jobTemplate:
    spec:
      activeDeadlineSeconds: 82800
      # A pod that was killed counts as running for two minutes. Four retries outlast that.
      backoffLimit: 4
      podFailurePolicy:
        rules:
          # Trying again cannot mend bad configuration, and after exit 3 the backup exists.
          - action: FailJob
            onExitCodes: {operator: In, values: [2, 3]}
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            fsGroup: 10001
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: lifeboat
              image: registry.example.com/lifeboat:2.0.0
              args: [backup, --config, /etc/lifeboat/lifeboat.toml, --profile, nightly]
              envFrom:
                - secretRef: {name: lifeboat}
              resources:
                requests: {cpu: "1", memory: 1Gi}
                limits: {memory: 1Gi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: config, mountPath: /etc/lifeboat, readOnly: true}
                # Java unpacks the native compression and cipher libraries here.
                - {name: tmp, mountPath: /tmp}
          volumes:
            - name: config
              configMap: {name: lifeboat-nightly}
            - name: tmp
              emptyDir: {sizeLimit: 64Mi}
