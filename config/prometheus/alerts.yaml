# Alert rules for Sluice, scraped as the job `sluice`. The thresholds are starting points.
#
# A labelled counter first appears with a value of 1, which `increase` does not see. Rules for rare events therefore
# add `or (X unless X offset W)`: the series that are new within the window.
groups:
  - name: sluice-availability
    rules:
      - alert: SluiceDown
        expr: up{job="sluice"} == 0 or sluice_workers == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped, or has no worker."

      - alert: SluiceErrorRate
        expr: |
          sum by (origin) (rate(sluice_ai_requests_total{status=~"5.."}[5m]))
            / sum by (origin) (rate(sluice_ai_requests_total[5m])) > 0.05
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Over 5% of requests to '{{ $labels.origin }}' end in a 5xx. Group the log by `code`."

      - alert: SluiceAddedLatency
        expr: histogram_quantile(0.99, sum by (origin, le) (rate(sluice_ai_added_latency_seconds_bucket[5m]))) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Sluice adds over a second to 1% of requests to {{ $labels.origin }}. A trace shows the slow step."

      - alert: SluiceNearCapacity
        expr: |
          sluice_requests_in_flight / sluice_requests_in_flight_limit > 0.8
            or sluice_request_bytes_in_flight / sluice_request_bytes_in_flight_limit > 0.8
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} holds over 80% of its limit. At the limit, requests get 503."

      - alert: SluiceWorkerReplaced
        expr: |
          increase(sluice_worker_restarts_total{cause!="stale_config"}[15m]) > 0
            or (sluice_worker_restarts_total{cause!="stale_config"} unless sluice_worker_restarts_total offset 15m)
        labels: { severity: warning }
        annotations:
          summary: "A worker on {{ $labels.instance }} was replaced ({{ $labels.cause }}), and its requests failed."

  - name: sluice-guardrails
    rules:
      - alert: SluiceUnscannedTraffic
        expr: |
          sum by (provider) (
            increase(sluice_ai_external_guardrail_verdicts_total{outcome=~"fail_open|degraded|unavailable"}[5m]) > 0
              or (sluice_ai_external_guardrail_verdicts_total{outcome=~"fail_open|degraded|unavailable"}
                unless sluice_ai_external_guardrail_verdicts_total offset 5m)
          )
        labels: { severity: critical }
        annotations:
          summary: "Text passed without a verdict from {{ $labels.provider }}."

      - alert: SluiceGuardrailFailingClosed
        expr: sum by (provider) (rate(sluice_ai_external_guardrail_verdicts_total{outcome="fail_closed"}[5m])) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Requests are refused because {{ $labels.provider }} gives no verdict."

  - name: sluice-dependencies
    rules:
      - alert: SluiceRetrievalUnavailable
        expr: sum by (origin, policy) (rate(sluice_rag_retrievals_total{outcome="unavailable"}[5m])) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.policy }} on {{ $labels.origin }} cannot reach its store or embedder."

      - alert: SluiceCacheFailing
        expr: sum by (origin, part) (rate(sluice_cache_errors_total[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "The cache's {{ $labels.part }} on {{ $labels.origin }} is failing, so more requests reach the model."

      - alert: SluiceLimitsPerHost
        expr: sum by (origin) (rate(sluice_ai_rate_limit_fallbacks_total[5m])) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Redis is away, so each host counts the limits of {{ $labels.origin }} alone."

      - alert: SluiceConfigRefused
        expr: |
          increase(sluice_config_changes_total{outcome="refused"}[15m]) > 0
            or (sluice_config_changes_total{outcome="refused"} unless sluice_config_changes_total offset 15m)
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} refused a config. GET /admin/config/status says why."

      - alert: SluiceConfigDiverged
        expr: max by (job) (sluice_config_version) != min by (job) (sluice_config_version)
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Hosts run different versions of the config. GET /admin/hosts lists them."

      - alert: SluiceTelemetryLost
        expr: |
          sum by (instance) (rate(sluice_otel_spans_total{outcome!="exported"}[5m])) > 0
            or sum by (instance) (rate(sluice_log_writes_dropped_total[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} is losing spans or log lines."
