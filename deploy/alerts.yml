# Prometheus alert rules. docs/operations.md says what to do about each, and alerts_test.yml tests them.
# Replicas report the same figures, so most rules drop the labels that tell replicas apart.
groups:
  - name: shelfrank
    rules:
      - alert: ShelfrankServerDown
        expr: min without (instance, pod) (shelfrank_server_up) == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "shelfrank cannot reach {{ $labels.server }}."}

      - alert: ShelfrankNoConsumer
        expr: absent(shelfrank_server_up{server="kafka"})
        for: 5m
        labels: {severity: critical}
        annotations: {summary: No consumer is running.}

      - alert: ShelfrankNoWorker
        expr: absent(shelfrank_server_up{server="temporal"})
        for: 15m
        labels: {severity: warning}
        annotations: {summary: No worker is running.}

      - alert: ShelfrankBookingStalled
        expr: max without (instance, pod) (min_over_time(shelfrank_kafka_lag_records[3m]) > 0 and changes(shelfrank_kafka_position[3m]) == 0)
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "Records wait in {{ $labels.topic }}/{{ $labels.partition }}, and none is booked."}

      - alert: ShelfrankLagHigh
        expr: sum without (topic, partition) (max without (instance, pod) (shelfrank_kafka_lag_records)) > 100000
        for: 10m
        labels: {severity: warning}
        annotations: {summary: Over 100000 records wait to be booked.}

      - alert: ShelfrankKafkaGap
        expr: max without (instance, pod) (shelfrank_kafka_gaps_open) > 0
        labels: {severity: critical}
        annotations: {summary: Kafka lost records before they were booked.}

      - alert: ShelfrankEventsRejected
        expr: >-
          sum without (instance, pod, outcome) (rate(shelfrank_events_total{outcome="rejected"}[10m]))
          / sum without (instance, pod, outcome) (rate(shelfrank_events_total[10m])) > 0.01
        for: 10m
        labels: {severity: warning}
        annotations: {summary: Over 1% of events become dead letters.}

      - alert: ShelfrankLiveBoardBehind
        expr: max without (instance, pod) (shelfrank_live_board_behind_seconds > 30 or shelfrank_live_board_ready == 0)
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The live board of {{ $labels.board }} is missing or behind."}

      - alert: ShelfrankBoardsStale
        expr: max without (instance, pod) (shelfrank_published_board_wait_seconds) > 900
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "A {{ $labels.period }} board has waited over 15 minutes for its build."}

      - alert: ShelfrankScheduleInactive
        expr: max without (instance, pod) (shelfrank_schedule_active) == 0
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "The schedule {{ $labels.schedule }} is paused or missing."}

      - alert: ShelfrankRunFailed
        # A counter appears with its first failure, which increase alone would miss.
        expr: >-
          sum without (instance, pod, status) (increase(shelfrank_runs_total{status="failed"}[1h]) > 0
          or shelfrank_runs_total{status="failed"} unless shelfrank_runs_total{status="failed"} offset 1h)
        labels: {severity: warning}
        annotations: {summary: "A run of {{ $labels.workflow }} failed in the last hour."}

      - alert: ShelfrankFeedBehind
        expr: max without (instance, pod) (shelfrank_feed_failing == 1 or shelfrank_feed_overdue_seconds > 900)
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The feed {{ $labels.feed }} is failing or overdue."}

      - alert: ShelfrankTaskFailing
        expr: max without (instance, pod) (shelfrank_task_failing) == 1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The task {{ $labels.task }} keeps failing."}

      - alert: ShelfrankTaskFailsOften
        # A task that also succeeds now and then escapes the rule above.
        expr: >-
          sum without (instance, pod) (increase(shelfrank_task_failures_total[10m])) > 20
          unless max without (instance, pod) (min_over_time(shelfrank_task_failing[10m])) == 1
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "The task {{ $labels.task }} fails again and again."}

      - alert: ShelfrankUnlistedProxy
        expr: sum without (instance, pod, network) (increase(shelfrank_ratelimit_proxy_refusals_total{network="private"}[10m])) > 0
        labels: {severity: critical}
        annotations: {summary: Shoppers behind a proxy share one rate limit and are refused.}

      - alert: ShelfrankAPIErrors
        expr: >-
          sum without (instance, pod, method, route, status) (rate(shelfrank_http_requests_total{status=~"5.."}[5m]))
          / sum without (instance, pod, method, route, status) (rate(shelfrank_http_requests_total[5m])) > 0.02
        for: 5m
        labels: {severity: critical}
        annotations: {summary: Over 2% of requests fail.}
