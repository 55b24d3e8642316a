# For nightly backups and an hourly `lifeboat check`, both run with --metrics-file.
groups:
  - name: lifeboat
    rules:
      - alert: LifeboatRunFailed
        # Stopping the archiver is no failure. If it stays down, `check --max-binlog-age` says so.
        expr: >
          lifeboat_last_run_exit_code{command!="check"} != 0 != 3
          unless lifeboat_last_run_exit_code{command="binlog archive"} == 143
        labels:
          severity: critical
        annotations:
          summary: "lifeboat {{ $labels.command }} on {{ $labels.instance }} exited {{ $value }}. Its log says what to do."

      - alert: LifeboatRunInexact
        expr: lifeboat_last_run_exit_code{command!="check"} == 3
        labels:
          severity: warning
        annotations:
          summary: "lifeboat {{ $labels.command }} on {{ $labels.instance }} left something out. Its log names it."

      - alert: LifeboatBackupOverdue
        expr: time() - lifeboat_last_success_timestamp_seconds{command="backup"} > 26 * 3600
        labels:
          severity: critical
        annotations:
          summary: "No backup of {{ $labels.profile }} on {{ $labels.instance }} has succeeded for 26 hours."

      - alert: LifeboatCheckFailed
        expr: lifeboat_last_run_success{command="check"} == 0
        labels:
          severity: critical
        annotations:
          summary: "The repository of {{ $labels.profile }} is stale, damaged or out of reach. Run lifeboat check."

      - alert: LifeboatCheckSilent
        expr: time() - lifeboat_last_run_timestamp_seconds{command="check"} > 3 * 3600
        labels:
          severity: warning
        annotations:
          summary: "lifeboat check has not run on {{ $labels.instance }} for 3 hours."

      - alert: LifeboatMetricsAbsent
        expr: absent(lifeboat_last_run_timestamp_seconds)
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "No host reports Lifeboat's metrics, so no other alert about backups can fire."
