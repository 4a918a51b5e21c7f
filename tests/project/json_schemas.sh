#!/usr/bin/env bash
# What the tool writes meets the JSON Schemas, and they refuse what it would not read.
# shellcheck source=tests/project/common.sh
source "$(dirname "$0")/common.sh"

valid() { jsonschema --instance "$2" "$SOURCE/schema/$1.schema.json"; }

cp "$SOURCE/tests/project/every_type.json" given.json
stele convert given.json every.json
hunt --until 1 --save early.stele
hunt --until 40 --save late.stele
stele show --json late.stele >late.json
sed 's/"sources": {"ChildOf": \["3v0", "2v0"\]}/"sources": {}/; s/"turn": 7/"turn": 8/; s/"coins": 5/"coins": 6/' \
    given.json >edited.json
for world in given every late; do valid world $world.json; done

for pair in "given.json edited.json" "given.json early.stele"; do
    # shellcheck disable=SC2086 # two names
    stele diff --json $pair >all.json || (($? == 1))
    # The first of each kind of change: the validator is slow.
    awk -F'"' '!/"op"/ || /[^,]$/ || !seen[$4 $6 $10]++' all.json >diff.json
    grep -q '"what": "unread"' diff.json || fail "no unread events in the diff of $pair"
    valid diff diff.json
done

sed 's/"exclusive"/"exclusiv"/' given.json >typo.json
if valid world typo.json 2>/dev/null; then fail "a misspelt key met the schema"; fi
sed 's/"replaced"/"swapped"/' given.json >typo.json
if valid world typo.json 2>/dev/null; then fail "an unknown event met the schema"; fi
sed 's/"op": "spawn", "entity"/"op": "spawn", "id"/' diff.json >typo.json
if valid diff typo.json 2>/dev/null; then fail "a spawn without its entity met the schema"; fi
