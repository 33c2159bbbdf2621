apiVersion: apps/v1
kind: Deployment
metadata:
  name: shelfrank-worker
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: shelfrank, app.kubernetes.io/component: worker }
  template:
    metadata:
      labels: { app.kubernetes.io/name: shelfrank, app.kubernetes.io/component: worker }
    spec:
      containers:
        - name: shelfrank
          args: [worker]
          resources:
            requests: { cpu: 250m, memory: 512Mi }
            limits: { memory: 2Gi }
