#!/bin/sh
# Runs the tests that need real controllers. Arguments go on to jest. docs/contributing.md lists the variables that
# name the programs; a test fails with a message when its variable is not set.
set -eu
cd "$(dirname "$0")/.."

# A manager's webhook server binds every interface, so the tests get a network that has only loopback.
[ "$(id -u)" = 0 ] && isolate='--net' || isolate='--net --map-root-user'
unshare $isolate ip link set lo up || {
  echo 'test:controllers: cannot make a network namespace; this needs Linux, unshare and ip' >&2
  exit 2
}

npm run --silent build
# CI=true makes a missing program a failure, and not a skip.
export CI=true TALOS_HASH_CONTROLLERS=real
exec unshare $isolate sh -c 'ip link set lo up && exec "$@"' sh \
  npx jest --testMatch '**/test/cluster/controllers/**/*.test.ts' '**/test/controllers/**/*.real.ts' \
  --testTimeout=3600000 --runInBand "$@"
