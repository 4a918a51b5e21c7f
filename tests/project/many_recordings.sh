#!/usr/bin/env bash
# The jobs of examples/farm, and the commands for them in docs/sql.md, give the answers that `stele sql` gives.
# DUCKDB names that program, unless it is on the PATH. Spark runs only if SPARK_SUBMIT names its program.
# shellcheck source=tests/project/common.sh
source "$(dirname "$0")/common.sh"

program=$(type -P "${DUCKDB:-duckdb}") || skip "DuckDB is not installed"
mkdir bin runs
printf '#!/usr/bin/env bash\nexec %q -csv -cmd "SET autoinstall_known_extensions = false" "$@"\n' "$program" >bin/duckdb
chmod +x bin/duckdb
PATH=$PWD/bin:$PATH
ln -s "$SOURCE/examples" .
# shellcheck disable=SC2317 # the manual's line calls it
spark-submit() {
    SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=localhost "$SPARK_SUBMIT" --master 'local[2]' \
        --conf spark.driver.bindAddress=127.0.0.1 --conf spark.ui.enabled=false --conf spark.sql.shuffle.partitions=2 "$@"
}

# Runs the block of the manual that has this number.
manual() { eval "$(blocks sh "$SOURCE/docs/sql.md" "$1")"; }
ask() { stele sql --csv "$@" | tail -n +2 | tr -d '\r'; }

# Two games, and a world whose values are hard to read back. Its row is longer than DuckDB takes by default.
last=60
hunt --seed 1 --until $last --record runs/1.journal >/dev/null
hunt --seed 2 --until $last --record "runs/the [2nd]?.journal" >/dev/null
games=(runs/*.journal)
cat >odd.json <<END
{"format": "stele-world", "version": 1, "schema": {
  "components": {"Position": {"fields": [{"name": "x", "type": "i8"}, {"name": "y", "type": "f32"}, {"name": "tick", "type": "i64"},
    {"name": "É", "type": "u64"}, {"name": "é", "type": "bool"}, {"name": "a.b c", "type": "f64"}, {"name": "day", "type": "string"},
    {"name": "note", "type": "string"}, {"name": "long", "type": "string"}]}},
  "resources": {"Score": {"fields": [{"name": "caught", "type": "u32"}]}}},
 "entities": [{"id": "1v0", "components": {"Position": {"x": 1, "y": "nan", "tick": "-9223372036854775807", "É": "18446744073709551615",
    "é": true, "a.b c": "-inf", "day": "2020-01-02", "note": "=\"a\",\n", "long": "$(head -c 34000000 /dev/zero | tr '\0' x)"}}}],
 "resources": {"Score": {"caught": 0}}}
END
stele record runs/odd.journal odd.json >/dev/null

for run in "${games[@]}"; do echo "$run,$(ask "$run" 'SELECT caught FROM Score')"; done | sort >scores.txt
for block in 2 3; do diff scores.txt <(manual $block | grep '^runs/' | grep -v '^runs/odd' | sort); done

# Whether a table has the odd world's values, each with its own type.
check_odd_values() {
    diff <(duckdb -noheader -c "SELECT x = 1, isnan(y), tick_2, \"É\", \"é_2\" IS TRUE, \"a.b c\", day || '.', hex(note), length(long),
        typeof(tick_2), typeof(\"É\") = 'DECIMAL(20,0)', typeof(\"é_2\"), typeof(\"a.b c\") FROM $1 WHERE recording LIKE '%odd.journal'") \
        <(echo "true,true,-9223372036854775807,18446744073709551615,true,-inf,2020-01-02.,${2:-}3D2261222C0A,34000000,BIGINT,true,BOOLEAN,DOUBLE")
}
stele export runs/odd.journal --states Position -o odd.jsonl.gz >/dev/null
columns=$(stele export runs/odd.journal --states Position -o odd.csv.gz --json | sed -n 's/.*"columns": \(.*\)}$/\1/p' | tr '"' "'")
check_odd_values "read_json('odd.jsonl.gz', maximum_object_size = 100_000_000, columns = $columns)"
check_odd_values "read_csv('odd.csv.gz', max_line_size = 100_000_000, buffer_size = 100_000_000, columns = $columns)" 27

# The heat map by another way: the square that each prey was last seen in, unless it lived to the end.
for run in "${games[@]}"; do
    for ((tick = 0; tick <= last; ++tick)); do
        ask "$run@$tick" "SELECT entity, $tick, CAST(x / 100 + 9 AS INT) * 100 - 900, CAST(y / 100 + 9 AS INT) * 100 - 900
            FROM Position JOIN Prey USING (entity)"
    done | awk -F, -v last=$last '{ seen[$1] = $2; square[$1] = $3 "," $4 } END { for (prey in seen) if (seen[prey] < last) print square[prey] }'
done | sort -t, -k1,1n -k2,2n | uniq -c | awk 'BEGIN { print "west,south,caught" } { print $2 "," $1 }' >expected.csv
total() { awk -F, '{ sum += $NF } END { print sum }' "$1"; }
(($(total expected.csv) == $(total scores.txt) && $(total scores.txt) > 20)) || fail "the heat map does not add up to the scores"

# The damage is far enough in for an export to have written rows by then.
cp runs/1.journal runs/damaged.journal
python3 -c 'import sqlite3, sys
with sqlite3.connect(sys.argv[1]) as journal: journal.execute("UPDATE ticks SET data = zeroblob(99) WHERE tick = 30")
journal.close()' runs/damaged.journal
echo "not a journal" >runs/text.journal
hunt --until 5 --inputs-only --record runs/inputs.journal >/dev/null
# Other builds of the game, each with one entity that is despawned at once. The arguments are a name, x's type and x.
record_build() {
    local start='{"format": "stele-world", "version": 1, "schema": {"components": {"Position": {"fields": [
      {"name": "x", "type": "'$2'"}, {"name": "y", "type": "f32"}, {"name": "day", "type": "bool"}]}}}, "entities": '
    echo "$start"'[{"id": "1v0", "components": {"Position": {"x": '"$3"', "y": 1, "day": true}}}]}' >first.json
    echo "$start"'[{"id": "2v0", "components": {"Position": {"x": '"$3"', "y": 1, "day": true}}}]}' >second.json
    stele record "runs/$1.journal" first.json second.json >/dev/null
}
record_build lost f32 '"nan"'
record_build words string '"west"'

check_job() {
    local status=0 report
    rm -rf heat
    manual "$1" &>errors.txt || status=$?
    ((status == 1)) || fail "the job ended with status $status: $(<errors.txt)"
    diff expected.csv heat/heat_map.csv
    for report in 'damaged.journal.*tick 30' 'inputs.journal.*an input journal' 'text.journal.*not a' \
        'words.journal.*no numbers'; do
        grep -q "^left out .\?$report" errors.txt || fail "the job did not report $report: $(<errors.txt)"
    done
}
check_job 1
echo "DuckDB agrees with stele sql"
[[ ${SPARK_SUBMIT:-} ]] || exit 0
check_job 4
check_odd_values "'heat/positions.parquet/*.parquet'"
echo "Spark agrees with stele sql"
