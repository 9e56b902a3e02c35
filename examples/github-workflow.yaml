# Copy to .github/workflows/ in a Flux repository, and set the four variables under "env".
# That repository holds talos-hash as a tarball: run "npm pack" in a checkout of talos-hash, and commit the file
# as vendor/talos-hash.tgz.
name: Pools

on: pull_request

permissions:
  contents: read

concurrency:
  group: pools-${{ github.event.pull_request.number }}
  cancel-in-progress: true

env:
  # The folder with the HelmReleases, and the Flux Kustomization that applies it, which has its name.
  FOLDER: clusters
  KUSTOMIZATION: flux/clusters.yaml
  # The GitRepository that is this repository.
  SOURCE: flux-system
  # Options for talos-hash. The file need not exist.
  CONFIG: talos-hash.yaml

defaults:
  run:
    shell: bash

jobs:
  pools:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      # This is the pull request merged into its base, so the first parent is the base.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: azure/setup-helm@v4
        with:
          version: v3.19.0
      - uses: fluxcd/flux2/action@v2.8.8
      - name: Install talos-hash
        run: npm install --global --ignore-scripts ./vendor/talos-hash.tgz

      # A HelmRelease that needs a SOPS Secret is an error until you decrypt both checkouts in this step.
      - name: Build both sides
        run: |
          git worktree add --detach "$RUNNER_TEMP/base" HEAD^1
          build() {
            flux build kustomization "$(basename "$FOLDER")" --dry-run --strict-substitute \
              --path "$1/$FOLDER" --kustomization-file "$1/$KUSTOMIZATION"
          }
          build . > "$RUNNER_TEMP/new.yaml"
          # The base has no such folder when the pull request adds it.
          if [ -d "$RUNNER_TEMP/base/$FOLDER" ]; then build "$RUNNER_TEMP/base"; fi > "$RUNNER_TEMP/old.yaml"
          if [ ! -f "$CONFIG" ]; then echo "{}" > "$CONFIG"; fi

      - name: Find the machines that would go
        run: |
          talos-hash diff "$RUNNER_TEMP/old.yaml" "$RUNNER_TEMP/new.yaml" --config "$CONFIG" --format markdown \
            --old-source "$SOURCE=$RUNNER_TEMP/base" --source "$SOURCE=." |
            tee "$RUNNER_TEMP/pools.md" "$GITHUB_STEP_SUMMARY"

      - name: Check every HelmRelease
        run: talos-hash check "$RUNNER_TEMP/new.yaml" --config "$CONFIG" --source "$SOURCE=." --format github

      # It also runs after a failure, so that no earlier "No machine goes" stays up.
      # A fork's token cannot comment. Its diff is in the job summary.
      - name: Comment
        if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          if [ ! -s "$RUNNER_TEMP/pools.md" ]; then echo "Nothing could be compared: see the log." > "$RUNNER_TEMP/pools.md"; fi
          gh pr comment "$NUMBER" --edit-last --create-if-none --body-file "$RUNNER_TEMP/pools.md"
