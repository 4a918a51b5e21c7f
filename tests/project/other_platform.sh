#!/usr/bin/env bash
# The tool and hunt of the build in PROGRAMS, run through LAUNCHER, do what those of BUILD do: the
# same hashes and the same text, under names that are not ASCII, and on each other's files.
# shellcheck source=tests/project/common.sh
source "$(dirname "$0")/common.sh"

# shellcheck disable=SC2086 # a command and its arguments
there() { ${LAUNCHER:-} "$PROGRAMS/$1${SUFFIX:-}" "${@:2}"; }
# Both print the same, and end with the status given first.
same() {
    local here=0 away=0
    "${@:2}" >"$scratch/here.txt" 2>&1 || here=$?
    there "${@:2}" >"$scratch/there.txt" 2>&1 || away=$?
    [[ $here == "$1" && $away == "$1" ]] || fail "the status is $here here and $away there for: ${*:2}"
    cmp "$scratch"/{here,there}.txt || fail "it prints something else for: ${*:2}"
}

mkdir 'Spielstände セーブ'
cd 'Spielstände セーブ'
golden='tick 1000, 3294 caught, hash b12f9e407fcf1d8a'
[[ $(there hunt) == "$golden"* ]] || fail "hunt does not reach its hash"
there hunt --until 500 --save 'früh 🎮.stele'
[[ $(hunt --load 'früh 🎮.stele') == "$golden" ]] || fail "its save does not play on here"
hunt --until 500 --save 'früh 🎮.stele'
[[ $(there hunt --load 'früh 🎮.stele') == "$golden"* ]] || fail "a save from here does not play on there"
there hunt --until 60 --record "$PWD/录像.journal"
hunt --resimulate 录像.journal
there hunt --resimulate 录像.journal

# The job `dll` runs no tests in C++, so this is where it opens the files of every format version.
cp -r "$SOURCE"/tests/formats/v[0-9]* .
for list in v*/hashes.txt v*/*/hashes.txt; do
    while read -r hash name <&3; do
        [[ $(there stele hash "${list%/*}/$name") == "$hash" ]] || fail "${list%/*}/$name does not have its hash there"
    done 3<"$list"
done

cp "$SOURCE"/tests/formats/v1/{*.stele,*.json,run.journal} .
there stele convert - ünd.json <world.stele
stele convert world.stele here.json
cmp ünd.json here.json || fail "a save does not pass through standard input whole"
there stele patch world.stele diff.json -o ünd.stele
there stele mark 录像.journal 終わり
there stele export run.journal -o ü.db
there stele copy run.journal -o ü.journal
same 0 stele hash ünd.stele
same 0 stele merge --help
same 0 stele show world.stele
same 1 stele diff --json world.stele later.stele
same 1 stele diff --tolerance 1e-3 world.stele later.stele
same 1 stele merge world.stele ours.stele theirs.stele -o merged.stele --json
there stele merge world.stele ours.stele theirs.stele -o merged.stele --theirs
stele diff merged.stele theirs.stele
same 0 stele replay ü.journal
same 0 stele hash 录像.journal@終わり
same 0 stele hash run.journal@103:nudge
same 0 stele sql world.stele 'SELECT * FROM Spot JOIN Exhibit USING (entity)' --json
same 0 stele view run.journal -o -
same 2 stele view ünd.stele -o ünd.stele
same 2 stele verify large.stele ü.journal fehlt-ä
