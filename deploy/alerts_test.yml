# promtool test rules alerts_test.yml. Each alert is seen both quiet and firing.
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'shelfrank_server_up{server="redis",instance="a"}', values: 1x10 0x20}
    alert_rule_test:
      - {alertname: ShelfrankServerDown, eval_time: 12m}
      - alertname: ShelfrankServerDown
        eval_time: 14m
        exp_alerts: [{exp_labels: {server: redis, severity: critical}, exp_annotations: {summary: "shelfrank cannot reach redis."}}]
  - interval: 1m
    input_series:
      - {series: 'shelfrank_server_up{server="kafka"}', values: 1x10 stale}
    alert_rule_test:
      - {alertname: ShelfrankNoConsumer, eval_time: 10m}
      - alertname: ShelfrankNoConsumer
        eval_time: 17m
        exp_alerts: [{exp_labels: {server: kafka, severity: critical}, exp_annotations: {summary: "No consumer is running."}}]
  - interval: 1m
    input_series:
      - {series: 'shelfrank_server_up{server="temporal"}', values: 1x20 stale}
    alert_rule_test:
      - {alertname: ShelfrankNoWorker, eval_time: 20m}
      - alertname: ShelfrankNoWorker
        eval_time: 37m
        exp_alerts: [{exp_labels: {server: temporal, severity: warning}, exp_annotations: {summary: "No worker is running."}}]
  - interval: 1m
    input_series:
      - {series: 'shelfrank_kafka_lag_records{topic="t",partition="0"}', values: 5x30}
      - {series: 'shelfrank_kafka_position{topic="t",partition="0"}', values: 0+10x10 100x20}
      - {series: 'shelfrank_kafka_lag_records{topic="idle",partition="0"}', values: 0x30}
      - {series: 'shelfrank_kafka_position{topic="idle",partition="0"}', values: 7x30}
    alert_rule_test:
      - {alertname: ShelfrankBookingStalled, eval_time: 10m}
      - alertname: ShelfrankBookingStalled
        eval_time: 17m
        exp_alerts: [{exp_labels: {topic: t, partition: "0", severity: critical}, exp_annotations: {summary: "Records wait in t/0, and none is booked."}}]
  - interval: 1m
    input_series:
      - {series: 'shelfrank_kafka_lag_records{partition="0",instance="a"}', values: 60000x40}
      - {series: 'shelfrank_kafka_lag_records{partition="0",instance="b"}', values: 60000x40}
      - {series: 'shelfrank_kafka_lag_records{partition="1",instance="a"}', values: 0x15 60000x25}
    alert_rule_test:
      - {alertname: ShelfrankLagHigh, eval_time: 15m}
      - alertname: ShelfrankLagHigh
        eval_time: 30m
        exp_alerts: [{exp_labels: {severity: warning}, exp_annotations: {summary: "Over 100000 records wait to be booked."}}]
  - interval: 1m
    input_series:
      - {series: 'shelfrank_kafka_gaps_open', values: 0x5 1x5}
    alert_rule_test:
      - {alertname: ShelfrankKafkaGap, eval_time: 5m}
      - alertname: ShelfrankKafkaGap
        eval_time: 6m
        exp_alerts: [{exp_labels: {severity: critical}, exp_annotations: {summary: "Kafka lost records before they were booked."}}]
  - interval: 1m
    input_series:
      - {series: 'shelfrank_events_total{outcome="counted"}', values: 0+1000x60}
      - {series: 'shelfrank_events_total{outcome="rejected"}', values: 0+1x30 30+100x30}
    alert_rule_test:
      - {alertname: ShelfrankEventsRejected, eval_time: 30m}
      - alertname: ShelfrankEventsRejected
        eval_time: 50m
        exp_alerts: [{exp_labels: {severity: warning}, exp_annotations: {summary: "Over 1% of events become dead letters."}}]
  - interval: 1m
    input_series:
      - {series: 'shelfrank_live_board_behind_seconds{board="today"}', values: 1x10 60+60x20}
    alert_rule_test:
      - {alertname: ShelfrankLiveBoardBehind, eval_time: 10m}
      - alertname: ShelfrankLiveBoardBehind
        eval_time: 17m
        exp_alerts: [{exp_labels: {board: today, severity: warning}, exp_annotations: {summary: "The live board of today is missing or behind."}}]
  - interval: 1m
    input_series:
      - {series: 'shelfrank_live_board_ready{board="today"}', values: 1x10 0x20}
    alert_rule_test:
      - {alertname: ShelfrankLiveBoardBehind, eval_time: 10m}
      - alertname: ShelfrankLiveBoardBehind
        eval_time: 17m
        exp_alerts: [{exp_labels: {board: today, severity: warning}, exp_annotations: {summary: "The live board of today is missing or behind."}}]
  - interval: 1m
    input_series:
      - {series: 'shelfrank_published_board_wait_seconds{period="WEEKLY"}', values: 0+60x30}
    alert_rule_test:
      - {alertname: ShelfrankBoardsStale, eval_time: 15m}
      - alertname: ShelfrankBoardsStale
        eval_time: 22m
        exp_alerts: [{exp_labels: {period: WEEKLY, severity: warning}, exp_annotations: {summary: "A WEEKLY board has waited over 15 minutes for its build."}}]
  - interval: 1m
    input_series:
      - {series: 'shelfrank_schedule_active{schedule="retention"}', values: 1x5 0x70}
    alert_rule_test:
      - {alertname: ShelfrankScheduleInactive, eval_time: 60m}
      - alertname: ShelfrankScheduleInactive
        eval_time: 70m
        exp_alerts: [{exp_labels: {schedule: retention, severity: warning}, exp_annotations: {summary: "The schedule retention is paused or missing."}}]
  - interval: 1m
    input_series:
      - {series: 'shelfrank_runs_total{workflow="Retention",status="failed"}', values: _x5 1x90}
    alert_rule_test:
      - {alertname: ShelfrankRunFailed, eval_time: 80m}
      - alertname: ShelfrankRunFailed
        eval_time: 6m
        exp_alerts: [{exp_labels: {workflow: Retention, severity: warning}, exp_annotations: {summary: "A run of Retention failed in the last hour."}}]
  - interval: 1m
    input_series:
      - {series: 'shelfrank_task_failing{task="book"}', values: 0x15 1x20}
    alert_rule_test:
      - {alertname: ShelfrankTaskFailing, eval_time: 20m}
      - alertname: ShelfrankTaskFailing
        eval_time: 30m
        exp_alerts: [{exp_labels: {task: book, severity: warning}, exp_annotations: {summary: "The task book keeps failing."}}]
  - interval: 1m
    input_series:
      - {series: 'shelfrank_http_requests_total{route="/a",status="200"}', values: 0+1000x40}
      - {series: 'shelfrank_http_requests_total{method="POST",route="/b",status="503"}', values: 0+1x20 20+100x20}
    alert_rule_test:
      - {alertname: ShelfrankAPIErrors, eval_time: 20m}
      - alertname: ShelfrankAPIErrors
        eval_time: 32m
        exp_alerts: [{exp_labels: {severity: critical}, exp_annotations: {summary: "Over 2% of requests fail."}}]
  - interval: 1m
    input_series:
      - {series: 'shelfrank_task_failures_total{task="read live boards"}', values: 0x20 0+5x40}
      - {series: 'shelfrank_task_failing{task="read live boards"}', values: 0x60}
      - {series: 'shelfrank_task_failures_total{task="book"}', values: 0+100x60}
      - {series: 'shelfrank_task_failing{task="book"}', values: 1x60}
    alert_rule_test:
      - {alertname: ShelfrankTaskFailsOften, eval_time: 30m}
      - alertname: ShelfrankTaskFailsOften
        eval_time: 50m
        exp_alerts: [{exp_labels: {task: read live boards, severity: warning}, exp_annotations: {summary: "The task read live boards fails again and again."}}]
  - interval: 1m
    input_series:
      - {series: 'shelfrank_ratelimit_proxy_refusals_total{network="public"}', values: 0+100x20}
      - {series: 'shelfrank_ratelimit_proxy_refusals_total{network="private"}', values: 0x10 7x10}
    alert_rule_test:
      - {alertname: ShelfrankUnlistedProxy, eval_time: 10m}
      - alertname: ShelfrankUnlistedProxy
        eval_time: 12m
        exp_alerts: [{exp_labels: {severity: critical}, exp_annotations: {summary: "Shoppers behind a proxy share one rate limit and are refused."}}]
  - interval: 1m
    input_series:
      - {series: 'shelfrank_feed_failing{feed="down"}', values: 0x10 1x20}
      - {series: 'shelfrank_feed_failing{feed="blip"}', values: 0x10 1 0x20}
      - {series: 'shelfrank_feed_overdue_seconds{feed="paused"}', values: 0+60x30}
    alert_rule_test:
      - {alertname: ShelfrankFeedBehind, eval_time: 14m}
      - alertname: ShelfrankFeedBehind
        eval_time: 22m
        exp_alerts:
          - {exp_labels: {feed: down, severity: warning}, exp_annotations: {summary: "The feed down is failing or overdue."}}
          - {exp_labels: {feed: paused, severity: warning}, exp_annotations: {summary: "The feed paused is failing or overdue."}}
