# For one installation, scraped by jobs whose names begin with "gatehouse". docs/reference/metrics.md has the metrics.
groups:
  - name: gatehouse-record
    rules:
      - alert: GatehouseChainBroken
        expr: max(gatehouse_broken_chains) > 0
        labels: { severity: critical }
        annotations:
          summary: A tenant's audit chain failed verification. The worker's log names the tenant.
      - alert: GatehouseChainLagging
        expr: max(gatehouse_chain_lag_seconds) > 30
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: Events wait to be chained. Add workers, or look for failing chain jobs.
      - alert: GatehouseCheckpointsLagging
        expr: max(gatehouse_checkpoint_lag_seconds) > 60
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Events have no checkpoint, and could be removed unnoticed. Check the storage.
      - alert: GatehouseClockDoubted
        expr: max(gatehouse_clock_unconfirmed_seconds) > 86400 or max(abs(gatehouse_clock_skew_seconds)) > 60
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Clocks disagree, one has jumped, or no worker ran for a day. Check the time within a week.
      - alert: GatehouseSiemMissingEvents
        expr: max(gatehouse_siem_failing_destinations + gatehouse_siem_rejecting_destinations) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: A tenant's SIEM fails or rejects events. That tenant's overview has the cause.
      - alert: GatehouseNoWorker
        expr: absent(gatehouse_chain_lag_seconds)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No worker runs, or none reaches the database. Nothing is chained or signed.

  - name: gatehouse-calls
    rules:
      - alert: GatehouseDown
        expr: up{job=~"gatehouse.*"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: A Gatehouse process does not answer on its metrics port.
      # A proxy that is not ready gets no requests, and so counts no refusals.
      - alert: GatehouseNotReady
        expr: gatehouse_ready == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: A Gatehouse process cannot reach PostgreSQL or Redis. Its /readyz says which.
      - alert: GatehouseFailingClosed
        expr: >
          sum by (code) (rate(gatehouse_rejections_total{code=~"audit_unavailable|state_unavailable|internal_error"}[2m])) > 0
          or
          sum by (code) (rate(gatehouse_decisions_total{code=~"audit_unavailable|state_unavailable|internal_error"}[2m])) > 0
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: Calls are refused because PostgreSQL, Redis or Gatehouse itself is failing.
      - alert: GatehouseSlow
        expr: histogram_quantile(0.9, sum by (le) (rate(gatehouse_added_latency_seconds_bucket[5m]))) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Gatehouse adds over 100 ms to a tenth of the calls. If commits are quick, add proxies.
      - alert: GatehouseCommitsSlow
        expr: histogram_quantile(0.9, sum by (le) (rate(gatehouse_commit_seconds_bucket[5m]))) > 0.05
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A tenth of the calls wait over 50 ms for their record. Check PostgreSQL's disk.
      - alert: GatehouseCommitBacklog
        expr: gatehouse_commit_backlog > 5000
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Events pile up in a proxy. At 20,000 it refuses calls, or drops their results.
      - alert: GatehouseServersFailing
        expr: >
          max(gatehouse_servers{health="failing"}) > 2
          and
          max(gatehouse_servers{health="failing"}) > max(gatehouse_servers{health="healthy"})
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Most servers are failing, so the cause may be Gatehouse's own network.

  - name: gatehouse-control
    rules:
      - alert: GatehouseQueueBacklog
        expr: max by (queue) (gatehouse_jobs{state="waiting"}) > 1000
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Jobs pile up in a queue. Add workers.
      - alert: GatehouseJobsFailing
        expr: sum by (queue) (rate(gatehouse_job_failures_total[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Jobs keep failing. The worker's log has the cause.
      - alert: GatehouseApiErrors
        expr: >
          sum(rate(gatehouse_api_requests_total{status=~"500|503"}[5m]))
          / sum(rate(gatehouse_api_requests_total[5m])) > 0.05
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The API fails over 5% of its requests.
