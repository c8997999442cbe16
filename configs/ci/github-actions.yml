# Gates a pull request to a Vulkan driver on a runner with a GPU and gpuprim's Debian package.
# `build-driver` stands for your own build, which leaves an ICD manifest in its second argument.
name: gpuprim
on: pull_request

# A new push replaces its own pull request's run, and no other's.
concurrency:
  group: gpuprim-${{ github.ref }}
  cancel-in-progress: true

env:
  EXPERIMENT: /usr/share/gpuprim/configs/ci.json
  # Two jobs on one GPU would time each other, so each takes this lock.
  LOCK: /tmp/gpuprim.lock

jobs:
  gate:
    runs-on: [self-hosted, gpu]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - name: Build both drivers
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          ./build-driver "$BASE" "$RUNNER_TEMP/base"
          ./build-driver HEAD "$RUNNER_TEMP/new"
      - name: Correctness
        run: >
          VK_DRIVER_FILES="$RUNNER_TEMP/new/icd.json"
          flock "$LOCK" gpuprim check --require-gpu -o check.xml
      - name: Speed
        run: >
          flock "$LOCK" gpuprim ab "$EXPERIMENT" --require-gpu
          --a-env "VK_DRIVER_FILES=$RUNNER_TEMP/base/icd.json"
          --b-env "VK_DRIVER_FILES=$RUNNER_TEMP/new/icd.json"
          -o ab.json -o ab.md -o ab.html
      - name: Summary
        if: always() && hashFiles('ab.md') != ''
        run: cat ab.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: gpuprim
          path: |
            check.xml
            ab.json
            ab.html
