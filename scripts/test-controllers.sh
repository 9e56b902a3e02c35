#!/bin/sh
# Runs the scenarios of test/cluster/controllers/ against a real Cluster API manager. Arguments go on to jest.
set -eu
cd "$(dirname "$0")/.."

fail() {
  echo "test:controllers: $1" >&2
  exit 2
}

[ -f "${TALOS_HASH_CAPI_MANAGER:-}" ] && [ -x "$TALOS_HASH_CAPI_MANAGER" ] ||
  fail "set TALOS_HASH_CAPI_MANAGER to the absolute path of Cluster API's core manager, version 1.11 or later"
[ -d "${TALOS_HASH_CAPI_CONFIG:-}/crd/bases" ] && [ -f "$TALOS_HASH_CAPI_CONFIG/webhook/manifests.yaml" ] ||
  fail "set TALOS_HASH_CAPI_CONFIG to that version's config folder, which holds crd/bases and webhook/manifests.yaml"

# The manager's webhook server binds every interface, so the tests get a network that has only loopback.
[ "$(id -u)" = 0 ] && isolate='--net' || isolate='--net --map-root-user'
unshare $isolate ip link set lo up || fail "cannot make a network namespace; this needs Linux, unshare and ip"

npm run --silent build
# CI=true makes a missing program a failure, and not a skip.
export CI=true TALOS_HASH_CONTROLLERS=real
exec unshare $isolate sh -c 'ip link set lo up && exec "$@"' sh \
  npx jest --runInBand --testTimeout=3600000 --testMatch '**/test/cluster/controllers/**/*.test.ts' "$@"
