apiVersion: apps/v1
kind: Deployment
metadata:
  name: shelfrank-api
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: shelfrank, app.kubernetes.io/component: api }
  template:
    metadata:
      labels: { app.kubernetes.io/name: shelfrank, app.kubernetes.io/component: api }
    spec:
      containers:
        - name: shelfrank
          args: [api]
          resources:
            requests: { cpu: 250m, memory: 512Mi }
            limits: { memory: 1Gi }
          ports:
            - { name: http, containerPort: 8080 }
          lifecycle:
            # Keeps serving until the Service has stopped sending requests here.
            preStop:
              sleep: { seconds: 5 }
---
apiVersion: v1
kind: Service
metadata:
  name: shelfrank
spec:
  selector: { app.kubernetes.io/name: shelfrank, app.kubernetes.io/component: api }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: shelfrank-api
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: shelfrank, app.kubernetes.io/component: api }
