scrape_configs:
  - job_name: attacca
    scrape_interval: 15s
    # List every node, and not their balancer: each counts only its own work.
    static_configs:
      - targets: ["127.0.0.1:8080"]
    # With keys on, give a viewer's key:
    # authorization:
    #   credentials_file: attacca.key

rule_files:
  - alerts.yml
