# A whole lab. See docs/guides/deploy-to-a-cluster.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespaces.yaml
  - controller.yaml
  - analyzer.yaml
  - backup.yaml
  - agent.yaml
# Set newName and newTag to where you pushed the Dockerfile's two targets.
images:
  - name: perflab
    newName: perflab
    newTag: local
  - name: perflab-agent
    newName: perflab-agent
    newTag: local
