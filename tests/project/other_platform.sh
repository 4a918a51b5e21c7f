#!/usr/bin/env bash
# The tool and hunt of the build in PROGRAMS, run through LAUNCHER, do what those of BUILD do: the
# same hashes and the same text, under names that are not ASCII, and on each other's files.
# shellcheck source=tests/project/common.sh
source "$(dirname "$0")/common.sh"

# shellcheck disable=SC2086 # a command and its arguments
there() { ${LAUNCHER:-} "$PROGRAMS/$1${SUFFIX:-}" "${@:2}"; }
same() {
    cmp <("$@" 2>&1 || echo "status $?") <(there "$@" 2>&1 || echo "status $?") || fail "it prints something else for: $*"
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

cp "$SOURCE"/tests/formats/v1/{*.stele,*.json,run.journal} .
there stele convert - ünd.json <world.stele
cmp ünd.json world.json || fail "a save does not pass through standard input whole"
there stele patch world.stele diff.json -o ünd.stele
there stele mark 录像.journal 終わり
there stele export run.journal -o ü.db
there stele copy run.journal -o ü.journal
same stele hash ünd.stele
same stele show world.stele
same stele diff --json world.stele later.stele
same stele diff --tolerance 1e-3 world.stele later.stele
same stele merge world.stele ours.stele theirs.stele -o merged.stele --json
same stele replay ü.journal
same stele hash 录像.journal@終わり
same stele hash run.journal@103:nudge
same stele sql world.stele 'SELECT * FROM Spot JOIN Exhibit USING (entity)' --json
same stele view run.journal -o -
same stele view ünd.stele -o ünd.stele
same stele verify large.stele ü.journal fehlt-ä
