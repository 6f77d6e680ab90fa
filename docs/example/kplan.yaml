version: 1
clusters:
  - name: lab
    inventory: [inventory/lab/hosts.ini]
    kubespray: v2.30.0
    arch: amd64
    wave: 1
    owner: Platform team
  - name: staging
    inventory: [inventory/staging/hosts.yaml]
    kubespray: v2.29.1
    arch: amd64
    wave: 2
    owner: Platform team
  - name: prod
    inventory: [inventory/prod/hosts.ini]
    kubespray: v2.27.1
    arch: amd64
    wave: 3
    owner: Operations
schedule:
  timezone: Europe/Berlin
  windows: [{ days: [tue, thu], start: "20:00", end: "23:00" }]
  freezes: [{ from: 2026-12-20, to: 2027-01-06 }]
  soak: 7d
