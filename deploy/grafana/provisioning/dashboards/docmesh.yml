apiVersion: 1
providers:
  - name: docmesh
    folder: docmesh
    type: file
    options:
      path: /etc/grafana/dashboards
