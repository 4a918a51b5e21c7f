#!/usr/bin/env bash
# Converts, records and diffs real game data, which is kept beside the repository and not in it.
# shellcheck source=tests/project/common.sh
source "$(dirname "$0")/common.sh"

check="$SOURCE/../shared/worlds/check"
[[ -f $check ]] || skip "there is no ../shared/worlds"
python3 "$check" "$BUILD/bin/stele"
