# Backs up a fleet: pod N takes host N of the profile, which gets a repository of its own. Needs Kubernetes 1.29.
# The secret lifeboat holds DB_PASSWORD, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
apiVersion: v1
kind: ConfigMap
metadata:
  name: lifeboat-fleet
data:
  lifeboat.toml: |
    [repositories.fleet]
    location = "s3://acme-backups/fleet"

    [servers.shard]
    user = "lifeboat_backup"
    password-env = "DB_PASSWORD"

    [profiles.shards]
    hosts = "mysql-{0..2}.mysql"
    server = "shard"
    repository = "fleet"
---
apiVersion: batch/v1
kind: Job
metadata:
  name: lifeboat-fleet
spec:
  completionMode: Indexed
  # The number of shards, and how many are backed up at once.
  completions: 3
  parallelism: 2
  activeDeadlineSeconds: 82800
  # A shard that fails does not stop the others.
  backoffLimitPerIndex: 4
  podFailurePolicy:
    rules:
      # Trying again cannot mend bad configuration, and after exit 3 the backup exists.
      - action: FailIndex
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
          args: [backup, --config, /etc/lifeboat/lifeboat.toml, --profile, "shards/$(SHARD)"]
          env:
            - name: SHARD
              valueFrom:
                fieldRef: {fieldPath: "metadata.annotations['batch.kubernetes.io/job-completion-index']"}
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
          configMap: {name: lifeboat-fleet}
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
