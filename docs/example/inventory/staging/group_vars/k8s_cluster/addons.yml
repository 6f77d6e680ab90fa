metrics_server_enabled: true
dashboard_enabled: true
