# Measures a Vulkan driver each night on a runner with a GPU and gpuprim's Debian package.
# `build-driver` stands for your own build, which leaves an ICD manifest in its second argument.
name: gpuprim nightly
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

env:
  CONFIGS: /usr/share/gpuprim/configs
  LOCK: /tmp/gpuprim.lock

jobs:
  night:
    runs-on: [self-hosted, gpu]
    steps:
      - uses: actions/checkout@v4
      - name: Build the driver
        run: ./build-driver HEAD "$RUNNER_TEMP/driver"
      # The store is in the runner's home folder, so it outlasts the job.
      - name: Measure, and compare with the baseline and the earlier nights
        run: >
          VK_DRIVER_FILES="$RUNNER_TEMP/driver/icd.json"
          flock "$LOCK" bash "$CONFIGS/ci/nightly.sh" "$CONFIGS/ci.json" "$HOME/gpuprim-store"
          --require-gpu --label "commit=$GITHUB_SHA"
      - name: Summary
        if: always() && hashFiles('history.md') != ''
        run: cat baseline.md history.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: gpuprim
          path: |
            baseline.html
            history.html
