#!/usr/bin/env bash
# The example for DuckDB in docs/sql.md. DUCKDB names the program, unless it is on the PATH.
# shellcheck source=tests/project/common.sh
source "$(dirname "$0")/common.sh"

program=$(type -P "${DUCKDB:-duckdb}") || skip "DuckDB is not installed"
# shellcheck disable=SC2317 # the manual's lines call it
duckdb() { "$program" -csv "$@"; }

mkdir runs
for seed in 1 2; do
    hunt --seed $seed --until 30 --record runs/$seed.journal | sed -E "s|.*, ([0-9]+) caught.*|runs/$seed.journal,\1.0|"
done >expected.txt
diff expected.txt <(eval "$(blocks sh "$SOURCE/docs/sql.md")" | grep '^runs/' | sort)
