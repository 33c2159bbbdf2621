apiVersion: v1
kind: Namespace
metadata:
  name: shelfrank
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
