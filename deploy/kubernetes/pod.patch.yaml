# What every pod shares: the image, the settings, and no privileges.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      automountServiceAccountToken: false
      # A Service named shelfrank-* would otherwise add SHELFRANK_* variables of its own.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: shelfrank
          image: shelfrank
          envFrom:
            - configMapRef: { name: shelfrank }
            - secretRef: { name: shelfrank }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tmp, mountPath: /tmp } # an import checks its files into a temporary one
      volumes:
        - { name: tmp, emptyDir: {} }
