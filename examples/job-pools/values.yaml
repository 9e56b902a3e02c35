# The release is named after its Cluster, and its namespace must hold:
#   the Service <release>-api, in front of the cluster's API server;
#   the Secret <release>-join, with machine-token, cluster-token, and machine-ca and cluster-ca as Talos writes them.

# Makes an install or upgrade fail when it forgets the post-renderer.
requirePostRenderer: true

kubernetesVersion: v1.34.1
talosVersion: v1.11.5

# Any image with sh and kubectl.
jobImage: docker.io/alpine/k8s:1.34.1

pools:
  general:
    replicas: 3
    instanceType: u1.large
    installDisk: /dev/vda
    nodeAnnotations: {}
  batch:
    replicas: 2
    instanceType: cx1.2xlarge
    installDisk: /dev/vda
