apiVersion: 1
providers:
  - { name: nativecursor, type: file, options: { path: /dashboards } }
