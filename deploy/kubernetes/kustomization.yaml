# The three roles and the migration. PostgreSQL, Redis, Kafka and Temporal are yours to provide.
# Set the image, fill in settings.env and secrets.env (see docs/deployment.md), then: kubectl apply -k .
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: shelfrank

images:
  - name: shelfrank
    newName: registry.example.com/shelfrank
    newTag: v1.0.0

resources:
  - namespace.yaml
  - migrate.yaml
  - api.yaml
  - consumer.yaml
  - worker.yaml

# Generated names carry a hash of the content, so a changed setting rolls the pods.
configMapGenerator:
  - name: shelfrank
    envs: [settings.env]
secretGenerator:
  - name: shelfrank
    envs: [secrets.env]

patches:
  - path: pod.patch.yaml
    target: { kind: Deployment|Job }
  - path: role.patch.yaml
    target: { kind: Deployment }
