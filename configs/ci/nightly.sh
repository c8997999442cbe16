#!/usr/bin/env bash
# One night's job:
#
#   nightly.sh EXPERIMENT.json STORE [flags for `gpuprim run`]
#
# It adds the night's results to STORE/nights, and compares them with STORE/baseline.json and with all
# the nights. The first night that passes becomes the baseline. To accept a change, or to retire a case
# or a GPU, remove that file, and move the nights before the change out of STORE/nights.
# The reports go to baseline.* and history.* in the current folder. The exit code is that of the first
# step that failed. Set GPUPRIM if the binary is not on the PATH.
set -euo pipefail

gpuprim=${GPUPRIM:-gpuprim}
experiment=$1 store=$2
shift 2
mkdir -p "$store/nights"
tonight=$store/nights/$(date -u +%Y%m%dT%H%M%S.%3N).json
rm -f baseline.md baseline.html history.md history.html

code=0
step() { "$gpuprim" "$@" || code=$((code == 0 ? $? : code)); }

step run "$experiment" --repeat 5 -o "$tonight" "$@"
[[ -f $tonight ]] || exit "$code"
[[ -f $store/baseline.json || $code != 0 ]] || cp "$tonight" "$store/baseline.json"
[[ ! -f $store/baseline.json ]] ||
  step compare "$store/baseline.json" "$tonight" -o baseline.md -o baseline.html
step history "$store"/nights/*.json -o history.md -o history.html
exit "$code"
