# promtool test rules infra/prometheus/alerts.test.yaml
rule_files: [alerts.yaml]
tests:
  - name: ordinary refusals and passing faults raise nothing
    interval: 1m
    input_series:
      - { series: 'gatehouse_broken_chains', values: 0x30 }
      - { series: 'gatehouse_siem_failing_destinations', values: 1x5 0x24 }
      - { series: 'gatehouse_siem_rejecting_destinations', values: 0x30 }
      - { series: 'gatehouse_chain_lag_seconds', values: 1 90 1x28 }
      - { series: 'gatehouse_checkpoint_lag_seconds', values: 6x30 }
      - { series: 'gatehouse_clock_unconfirmed_seconds', values: 3600x30 }
      - { series: 'gatehouse_clock_skew_seconds', values: 0 90 0x28 }
      - { series: 'up{job="gatehouse-proxy"}', values: 1x30 }
      - { series: 'gatehouse_ready', values: 1 0 1x28 }
      - { series: 'gatehouse_rejections_total{code="audit_unavailable"}', values: 0 1x29 }
      - { series: 'gatehouse_decisions_total{decision="deny",code="internal_error"}', values: 0x30 }
      - {
          series: 'gatehouse_decisions_total{decision="deny",code="tool_not_allowed"}',
          values: 0+50x30,
        }
      - { series: 'gatehouse_added_latency_seconds_bucket{le="0.1"}', values: 0+95x30 }
      - { series: 'gatehouse_added_latency_seconds_bucket{le="0.25"}', values: 0+100x30 }
      - { series: 'gatehouse_added_latency_seconds_bucket{le="+Inf"}', values: 0+100x30 }
      - { series: 'gatehouse_commit_seconds_bucket{le="0.05"}', values: 0+95x30 }
      - { series: 'gatehouse_commit_seconds_bucket{le="0.1"}', values: 0+100x30 }
      - { series: 'gatehouse_commit_seconds_bucket{le="+Inf"}', values: 0+100x30 }
      - { series: 'gatehouse_commit_backlog', values: 30x30 }
      - { series: 'gatehouse_servers{health="failing"}', values: 3x30 }
      - { series: 'gatehouse_servers{health="healthy"}', values: 10x30 }
      - { series: 'gatehouse_jobs{queue="deliver",state="waiting"}', values: 10x30 }
      - { series: 'gatehouse_job_failures_total{queue="chain"}', values: 0 1x29 }
      - { series: 'gatehouse_api_requests_total{status="200"}', values: 0+100x30 }
      - { series: 'gatehouse_api_requests_total{status="503"}', values: 0+1x30 }
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[30m])
        eval_time: 25m
        exp_samples: []

  - name: each lasting fault raises its alert
    interval: 1m
    input_series:
      - { series: 'gatehouse_broken_chains', values: 1x30 }
      - { series: 'gatehouse_siem_failing_destinations', values: 0x30 }
      - { series: 'gatehouse_siem_rejecting_destinations', values: 1x30 }
      - { series: 'gatehouse_chain_lag_seconds', values: 0+60x30 }
      - { series: 'gatehouse_checkpoint_lag_seconds', values: 0+60x30 }
      - { series: 'gatehouse_clock_unconfirmed_seconds', values: 900000x30 }
      - { series: 'up{job="gatehouse-proxy"}', values: 0x30 }
      - { series: 'gatehouse_ready', values: 0x30 }
      - { series: 'gatehouse_rejections_total{code="audit_unavailable"}', values: 0+5x30 }
      - {
          series: 'gatehouse_decisions_total{decision="deny",code="internal_error"}',
          values: 0+5x30,
        }
      - {
          series: 'gatehouse_decisions_total{decision="deny",code="tool_not_allowed"}',
          values: 0+50x30,
        }
      - { series: 'gatehouse_added_latency_seconds_bucket{le="0.1"}', values: 0+50x30 }
      - { series: 'gatehouse_added_latency_seconds_bucket{le="0.25"}', values: 0+100x30 }
      - { series: 'gatehouse_added_latency_seconds_bucket{le="+Inf"}', values: 0+100x30 }
      - { series: 'gatehouse_commit_seconds_bucket{le="0.05"}', values: 0+50x30 }
      - { series: 'gatehouse_commit_seconds_bucket{le="0.1"}', values: 0+100x30 }
      - { series: 'gatehouse_commit_seconds_bucket{le="+Inf"}', values: 0+100x30 }
      - { series: 'gatehouse_commit_backlog', values: 9000x30 }
      - { series: 'gatehouse_servers{health="failing"}', values: 30x30 }
      - { series: 'gatehouse_servers{health="healthy"}', values: 10x30 }
      - { series: 'gatehouse_jobs{queue="deliver",state="waiting"}', values: 2000x30 }
      - { series: 'gatehouse_job_failures_total{queue="chain"}', values: 0+1x30 }
      - { series: 'gatehouse_api_requests_total{status="200"}', values: 0+100x30 }
      - { series: 'gatehouse_api_requests_total{status="503"}', values: 0+20x30 }
    alert_rule_test:
      - alertname: GatehouseChainBroken
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: A tenant's audit chain failed verification. The worker's log names the tenant.
      - alertname: GatehouseChainLagging
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Events wait to be chained. Add workers, or look for failing chain jobs.
      - alertname: GatehouseCheckpointsLagging
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: Events have no checkpoint, and could be removed unnoticed. Check the storage.
      - alertname: GatehouseClockDoubted
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Clocks disagree, one has jumped, or no worker ran for a day. Check the time within a week.
      - alertname: GatehouseDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: critical, job: gatehouse-proxy }
            exp_annotations:
              summary: A Gatehouse process does not answer on its metrics port.
      - alertname: GatehouseNotReady
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: A Gatehouse process cannot reach PostgreSQL or Redis. Its /readyz says which.
      - alertname: GatehouseFailingClosed
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: critical, code: audit_unavailable }
            exp_annotations:
              summary: Calls are refused because PostgreSQL, Redis or Gatehouse itself is failing.
          - exp_labels: { severity: critical, code: internal_error }
            exp_annotations:
              summary: Calls are refused because PostgreSQL, Redis or Gatehouse itself is failing.
      - alertname: GatehouseSlow
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Gatehouse adds over 100 ms to a tenth of the calls. If commits are quick, add proxies.
      - alertname: GatehouseCommitsSlow
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: A tenth of the calls wait over 50 ms for their record. Check PostgreSQL's disk.
      - alertname: GatehouseCommitBacklog
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: Events pile up in a proxy. At 20,000 it refuses calls, or drops their results.
      - alertname: GatehouseSiemMissingEvents
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: A tenant's SIEM fails or rejects events. That tenant's overview has the cause.
      - alertname: GatehouseServersFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Most servers are failing, so the cause may be Gatehouse's own network.
      - alertname: GatehouseQueueBacklog
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, queue: deliver }
            exp_annotations:
              summary: Jobs pile up in a queue. Add workers.
      - alertname: GatehouseJobsFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, queue: chain }
            exp_annotations:
              summary: Jobs keep failing. The worker's log has the cause.
      - alertname: GatehouseApiErrors
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: The API fails over 5% of its requests.

  - name: the last worker goes away
    interval: 1m
    input_series:
      - { series: gatehouse_chain_lag_seconds, values: 0x15 stale }
    alert_rule_test:
      - alertname: GatehouseNoWorker
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: No worker runs, or none reaches the database. Nothing is chained or signed.
