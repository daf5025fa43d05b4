# Run with `promtool test rules`. Each alert is checked while quiet and while firing.
rule_files: [alerts.yaml]
tests:
  - name: SluiceDown
    interval: 1m
    input_series:
      - { series: 'up{job="sluice",instance="a"}', values: "1x5 0x5" }
      - { series: 'sluice_workers{instance="b"}', values: "2x5 0x5" }
      - { series: 'up{job="other",instance="c"}', values: "0x10" }
    alert_rule_test:
      - { alertname: SluiceDown, eval_time: 5m }
      - alertname: SluiceDown
        eval_time: 8m
        exp_alerts:
          - exp_labels: { severity: critical, job: sluice, instance: a }
            exp_annotations:
              summary: "a cannot be scraped, or has no worker."
          - exp_labels: { severity: critical, instance: b }
            exp_annotations:
              summary: "b cannot be scraped, or has no worker."

  - name: SluiceErrorRate
    interval: 1m
    input_series:
      - { series: 'sluice_ai_requests_total{origin="a",status="200"}', values: "0+100x40" }
      - { series: 'sluice_ai_requests_total{origin="a",status="400"}', values: "0+50x40" }
      - { series: 'sluice_ai_requests_total{origin="a",status="502"}', values: "0+1x10 30+20x30" }
    alert_rule_test:
      - { alertname: SluiceErrorRate, eval_time: 10m }
      - alertname: SluiceErrorRate
        eval_time: 25m
        exp_alerts:
          - exp_labels: { severity: critical, origin: a }
            exp_annotations:
              summary: "Over 5% of requests to 'a' end in a 5xx. Group the log by `code`."

  - name: SluiceAddedLatency
    interval: 1m
    input_series:
      - { series: 'sluice_ai_added_latency_seconds_bucket{origin="a",le="1"}', values: "0+100x10 1090+90x30" }
      - { series: 'sluice_ai_added_latency_seconds_bucket{origin="a",le="2.5"}', values: "0+100x41" }
      - { series: 'sluice_ai_added_latency_seconds_bucket{origin="a",le="+Inf"}', values: "0+100x41" }
    alert_rule_test:
      - { alertname: SluiceAddedLatency, eval_time: 15m }
      - alertname: SluiceAddedLatency
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning, origin: a }
            exp_annotations:
              summary: "Sluice adds over a second to 1% of requests to a. A trace shows the slow step."

  - name: SluiceNearCapacity
    interval: 1m
    input_series:
      - { series: 'sluice_requests_in_flight{instance="a"}', values: "10x10 90x10" }
      - { series: 'sluice_requests_in_flight_limit{instance="a"}', values: "100x20" }
      - { series: 'sluice_request_bytes_in_flight{instance="b"}', values: "10x10 90x10" }
      - { series: 'sluice_request_bytes_in_flight_limit{instance="b"}', values: "100x20" }
    alert_rule_test:
      - { alertname: SluiceNearCapacity, eval_time: 10m }
      - alertname: SluiceNearCapacity
        eval_time: 18m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a }
            exp_annotations:
              summary: "a holds over 80% of its limit. At the limit, requests get 503."
          - exp_labels: { severity: warning, instance: b }
            exp_annotations:
              summary: "b holds over 80% of its limit. At the limit, requests get 503."

  - name: SluiceWorkerReplaced
    interval: 1m
    input_series:
      - { series: 'sluice_worker_restarts_total{instance="a",cause="exited"}', values: "_x10 1x40" }
      - { series: 'sluice_worker_restarts_total{instance="a",cause="stale_config"}', values: "_x10 1x40" }
    alert_rule_test:
      - { alertname: SluiceWorkerReplaced, eval_time: 5m }
      - { alertname: SluiceWorkerReplaced, eval_time: 30m }
      - alertname: SluiceWorkerReplaced
        eval_time: 12m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, cause: exited }
            exp_annotations:
              summary: "A worker on a was replaced (exited), and its requests failed."

  - name: SluiceUnscannedTraffic
    interval: 1m
    input_series:
      - {
          series: 'sluice_ai_external_guardrail_verdicts_total{provider="lakera",outcome="degraded"}',
          values: "_x10 1x40",
        }
      - {
          series: 'sluice_ai_external_guardrail_verdicts_total{provider="generic",outcome="allow"}',
          values: "0x10 1+1x30",
        }
    alert_rule_test:
      - { alertname: SluiceUnscannedTraffic, eval_time: 5m }
      - { alertname: SluiceUnscannedTraffic, eval_time: 20m }
      - alertname: SluiceUnscannedTraffic
        eval_time: 12m
        exp_alerts:
          - exp_labels: { severity: critical, provider: lakera }
            exp_annotations:
              summary: "Text passed without a verdict from lakera."

  - name: SluiceGuardrailFailingClosed
    interval: 1m
    input_series:
      - {
          series: 'sluice_ai_external_guardrail_verdicts_total{provider="lakera",outcome="fail_closed"}',
          values: "0x10 1+1x30",
        }
      - {
          series: 'sluice_ai_external_guardrail_verdicts_total{provider="generic",outcome="block"}',
          values: "0x10 1+1x30",
        }
    alert_rule_test:
      - { alertname: SluiceGuardrailFailingClosed, eval_time: 12m }
      - alertname: SluiceGuardrailFailingClosed
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: critical, provider: lakera }
            exp_annotations:
              summary: "Requests are refused because lakera gives no verdict."

  - name: SluiceRetrievalUnavailable
    interval: 1m
    input_series:
      - { series: 'sluice_rag_retrievals_total{origin="a",policy="docs",outcome="unavailable"}', values: "0x10 1+1x30" }
      - { series: 'sluice_rag_retrievals_total{origin="b",policy="docs",outcome="no_match"}', values: "0x10 1+1x30" }
    alert_rule_test:
      - { alertname: SluiceRetrievalUnavailable, eval_time: 12m }
      - alertname: SluiceRetrievalUnavailable
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: critical, origin: a, policy: docs }
            exp_annotations:
              summary: "docs on a cannot reach its store or embedder."

  - name: SluiceCacheFailing
    interval: 1m
    input_series:
      - { series: 'sluice_cache_errors_total{origin="a",part="store"}', values: "0x10 1+1x30" }
    alert_rule_test:
      - { alertname: SluiceCacheFailing, eval_time: 15m }
      - alertname: SluiceCacheFailing
        eval_time: 25m
        exp_alerts:
          - exp_labels: { severity: warning, origin: a, part: store }
            exp_annotations:
              summary: "The cache's store on a is failing, so more requests reach the model."

  - name: SluiceLimitsPerHost
    interval: 1m
    input_series:
      - { series: 'sluice_ai_rate_limit_fallbacks_total{origin="a"}', values: "0x10 1+1x30" }
    alert_rule_test:
      - { alertname: SluiceLimitsPerHost, eval_time: 12m }
      - alertname: SluiceLimitsPerHost
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, origin: a }
            exp_annotations:
              summary: "Redis is away, so each host counts the limits of a alone."

  - name: SluiceConfigRefused
    interval: 1m
    input_series:
      - { series: 'sluice_config_changes_total{instance="a",outcome="refused"}', values: "1x20 2x30" }
      - { series: 'sluice_config_changes_total{instance="a",outcome="deployed"}', values: "0x10 1+1x30" }
    alert_rule_test:
      - { alertname: SluiceConfigRefused, eval_time: 18m }
      - { alertname: SluiceConfigRefused, eval_time: 40m }
      - alertname: SluiceConfigRefused
        eval_time: 22m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, outcome: refused }
            exp_annotations:
              summary: "a refused a config. GET /admin/config/status says why."

  - name: SluiceConfigDiverged
    interval: 1m
    input_series:
      - { series: 'sluice_config_version{job="sluice",instance="a"}', values: "1x10 2x20" }
      - { series: 'sluice_config_version{job="sluice",instance="b"}', values: "1x30" }
    alert_rule_test:
      - { alertname: SluiceConfigDiverged, eval_time: 12m }
      - alertname: SluiceConfigDiverged
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, job: sluice }
            exp_annotations:
              summary: "Hosts run different versions of the config. GET /admin/hosts lists them."

  - name: SluiceTelemetryLost
    interval: 1m
    input_series:
      - { series: 'sluice_otel_spans_total{instance="a",outcome="failed"}', values: "0x10 1+1x30" }
      - { series: 'sluice_log_writes_dropped_total{instance="b"}', values: "0x10 1+1x30" }
      - { series: 'sluice_otel_spans_total{instance="c",outcome="exported"}', values: "0x10 1+1x30" }
    alert_rule_test:
      - { alertname: SluiceTelemetryLost, eval_time: 15m }
      - alertname: SluiceTelemetryLost
        eval_time: 25m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a }
            exp_annotations:
              summary: "a is losing spans or log lines."
          - exp_labels: { severity: warning, instance: b }
            exp_annotations:
              summary: "b is losing spans or log lines."
