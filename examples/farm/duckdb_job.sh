#!/usr/bin/env bash
# Makes a heat map of where prey were caught in a folder of hunt's recordings, with DuckDB.
#
#     duckdb_job.sh JOURNALS OUT
#
# It reads JOURNALS/*.journal, and writes their positions to OUT/positions.parquet and the answer to OUT/heat_map.csv.
# OUT must not exist yet. The exit status is 1 if some journals were left out, and 2 if there is no answer.
set -euo pipefail
shopt -s nullglob dotglob

give_up() {
    echo "$1" >&2
    exit 2
}

# A journal that fails leaves no file, and does not stop the others.
export_one() {
    local name=${2##*/} number='"(BIGINT|DOUBLE)"' report problem
    local file=$1/${name%.journal}.jsonl.gz
    if ! report=$(stele export --states Position --recording="$name" --json --output="$file" -- "$2" 2>&1); then
        problem=$report
    elif [[ $report == *'"ticks_without_world": '[0-9]* ]]; then
        problem="it is an input journal, and the question needs every tick"
    elif [[ ! ($report =~ '"x": '$number && $report =~ '"y": '$number) ]]; then
        problem="its Position has no numbers called x and y"
    else
        return 0
    fi
    printf 'left out %q: %s\n' "$name" "$problem" >&2
    rm -f -- "$file"
}
export -f export_one

(($# == 2)) || give_up "usage: duckdb_job.sh JOURNALS OUT"
hash stele duckdb || exit 2
question=$(<"$(dirname "$0")/heat_map.sql")
journals=("$1"/*.journal)
((${#journals[@]})) || give_up "$1 has no files called *.journal"
mkdir -- "$2" "$2/exports" || exit 2

# shellcheck disable=SC2016 # the inner shell expands it
printf '%s\0' "${journals[@]}" |
    xargs -0 -n 1 -P "$(getconf _NPROCESSORS_ONLN)" bash -c 'export_one "$@"' export_one "$2/exports"
cd -- "$2"
exports=(exports/*.jsonl.gz)
((${#exports[@]})) || give_up "no journal could be exported"

answer=$(duckdb -csv -c "
    COPY (FROM read_json('exports/*.jsonl.gz', format = 'newline_delimited', compression = 'gzip',
        maximum_object_size = 100_000_000,
        columns = {recording: 'STRING', tick: 'BIGINT', entity: 'STRING', x: 'DOUBLE', y: 'DOUBLE'}))
    TO 'positions.parquet';
    CREATE VIEW positions AS FROM 'positions.parquet';
    $question") || exit 2
echo "$answer" >heat_map.csv
rm -r exports
((${#exports[@]} == ${#journals[@]}))
