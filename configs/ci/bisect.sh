#!/usr/bin/env bash
# Judges the driver's current commit for `git bisect run`:
#
#   git bisect run bisect.sh EXPERIMENT.json GOOD_ICD.json NEW_ICD.json BUILD_COMMAND...
#
# GOOD_ICD names a build of a good commit, kept outside the tree, and NEW_ICD names what BUILD_COMMAND
# builds. Set GPUPRIM if the binary is not on the PATH.
set -u

readonly good=0 bad=1 skip=125 abort=128
gpuprim=${GPUPRIM:-gpuprim}
experiment=$1 good_icd=$2 new_icd=$3
shift 3

VK_DRIVER_FILES=$good_icd "$gpuprim" devices > /dev/null || exit $abort
"$@" || exit $skip
"$gpuprim" ab "$experiment" \
  --a-env "VK_DRIVER_FILES=$good_icd" --b-env "VK_DRIVER_FILES=$new_icd"
case $? in
  0) exit $good ;;
  1 | 4) exit $bad ;;
  3) exit $skip ;; # The driver was built, but does not start.
  *) exit $abort ;;
esac
