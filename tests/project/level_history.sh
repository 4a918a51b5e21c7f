#!/usr/bin/env bash
# Patches and merges the revisions of a real level, which is kept beside the repository and not in it.
# shellcheck source=tests/project/common.sh
source "$(dirname "$0")/common.sh"

series="$SOURCE/../shared/worlds/level.tar.zst"
[[ -f $series ]] || skip "there is no ../shared/worlds"
tar --zstd -xf "$series"
same() { stele diff "$@" || fail "$1 is not $2"; }

for ((i = 1; i <= 12; ++i)); do
    printf -v old %03d.json $((i - 1))
    printf -v new %03d.json $i
    stele diff "$old" "$new" --json >step.json || (($? == 1))
    stele patch "$old" step.json -o out.stele
    same out.stele "$new"
    stele patch "$new" step.json --reverse -o out.stele
    same out.stele "$old"
done

# The numbered diffs were made by another program.
pick() { stele patch "$1" "$2.diff.json" -o "$3"; }
commit() { stele convert "$1" level.stele && stele convert "$1" level.json && git add level.* && git commit -qm "$2"; }

export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
git init -q -b main .
git config user.name test
git config user.email test@example.invalid
stele git-setup >/dev/null
git add .gitattributes
commit 008.json base

# One branch renames a room. The other changes items, tiles and what adjoins.
git checkout -qb rooms
pick 008.json 011 rooms.json
commit rooms.json rooms
git checkout -q main
commit 010.json items
git merge -q --no-edit rooms || fail "the branches did not merge"
same level.stele 011.json
same level.json 011.json

# A third changes an item that the second has despawned.
git checkout -qb richer main~2
printf '{"format": "stele-diff", "version": 1, "changes": [%s]}' \
    '{"op": "set", "entity": "18v0", "component": "Item", "field": "count", "old": 1, "new": 500}' >gold.diff.json
pick 008.json gold gold.json
commit gold.json gold
git checkout -q main
if git merge --no-edit richer >said.txt 2>&1; then fail "the branches merged"; fi
grep -qF 'conflict: ours despawned 18v0 "Item" in 15v0 "Water_supply", but theirs changed Item.count of 18v0 "Item"' said.txt ||
    fail "$(cat said.txt)"
