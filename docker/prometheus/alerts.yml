groups:
  - name: nativecursor
    rules:
      - alert: NativecursorDown
        expr: up{job="nativecursor"} == 0 or nativecursor_ready == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} takes no sessions. /readyz says why."

      - alert: NativecursorStutters
        expr: rate(nativecursor_underruns_total[5m]) * 60 > 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Players on {{ $labels.instance }} run out of audio. Lower model.max_sessions."

      - alert: NativecursorSlowFirstAudio
        expr: >-
          histogram_quantile(0.95,
            sum by (instance, le) (rate(nativecursor_time_to_first_audio_seconds_bucket[5m]))) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "One reply in 20 on {{ $labels.instance }} starts more than a second late."

      - alert: NativecursorNearlyFull
        expr: avg_over_time(nativecursor_active_sessions[5m]) / nativecursor_max_sessions > 0.85
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} is nearly full. Add a replica."

      - alert: NativecursorBusy
        expr: rate(nativecursor_refusals_total{reason=~"max_.*"}[5m]) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} turns callers away at its {{ $labels.reason }}."

      # Only these codes are the server's own faults. The others are a caller's mistake or a limit.
      - alert: NativecursorErrors
        expr: >-
          sum by (instance) (
              rate(nativecursor_sessions_total{code=~"engine_error|speech_incomplete|upstream_error"}[10m]))
            / sum by (instance) (rate(nativecursor_sessions_total[10m])) > 0.05
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Over 5% of sessions on {{ $labels.instance }} fail through the server's own fault."

      - alert: NativecursorCursorDegraded
        expr: >-
          nativecursor_fallbacks_total{reason="head_load"} > 0
            or increase(nativecursor_fallbacks_total{reason="observer_fault"}[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "ema stands in for the cursor on {{ $labels.instance }} ({{ $labels.reason }})."

      - alert: NativecursorModelMisbehaves
        expr: >-
          sum by (instance) (rate(nativecursor_guard_events_total[30m]))
            / sum by (instance) (rate(nativecursor_sessions_total[30m])) > 0.05
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The model on {{ $labels.instance }} often runs on, loops or stops early."
