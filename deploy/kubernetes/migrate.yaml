apiVersion: batch/v1
kind: Job
metadata:
  name: shelfrank-migrate
spec:
  # A Job cannot be changed, so it removes itself to make way for the next release's.
  ttlSecondsAfterFinished: 300
  template:
    metadata:
      labels: { app.kubernetes.io/name: shelfrank, app.kubernetes.io/component: migrate }
    spec:
      restartPolicy: Never
      containers:
        - name: shelfrank
          args: [migrate]
          resources:
            requests: { cpu: 100m, memory: 64Mi }
            limits: { memory: 256Mi }
