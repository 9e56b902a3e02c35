kubernetesVersion: v1.34.1
talosVersion: v1.11

pools:
  general:
    replicas: 3
    installDisk: /dev/sda
  storage:
    replicas: 2
    installDisk: /dev/nvme0n1
