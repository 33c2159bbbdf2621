apiVersion: apps/v1
kind: Deployment
metadata:
  name: shelfrank-consumer
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: shelfrank, app.kubernetes.io/component: consumer }
  template:
    metadata:
      labels: { app.kubernetes.io/name: shelfrank, app.kubernetes.io/component: consumer }
    spec:
      containers:
        - name: shelfrank
          args: [consumer]
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { memory: 2Gi }
