metrics_server_enabled: true
helm_enabled: true
helm_version: v3.15.0
