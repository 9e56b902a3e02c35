# The release is named after its Cluster. Its namespace must hold the Service <release>, the Secret <release>-talos
# with the key token, and the KubevirtMachineTemplate <release>-<pool>.
pool: blue
kubernetesVersion: v1.34.1
installDisk: /dev/vda
searchDomain: mgmt.example.com
machineCa: AAAA
note: costs $5 `each`

# Any image with sh and kubectl.
jobImage: docker.io/alpine/k8s:1.34.1
