#!/usr/bin/env bash
# The programs of release 1.0's manual, and its examples, are built against this code. Each works,
# or fails as CHANGELOG.md says and works after the upgrade step that it gives.
# shellcheck source=tests/project/common.sh
source "$(dirname "$0")/common.sh"

release_1_0=575d7b07e6cf8914d78fd907dd67c500fe9c2631
old=$scratch/old
mkdir "$old"
git -C "$SOURCE" archive $release_1_0 README.md docs examples tests/project | tar -C "$old" -xf - ||
    fail "release 1.0 is not in this clone's history; run git fetch --unshallow"

# Edits a file of 1.0 with a sed script, which has to change something.
edit() {
    sed -i.before "$2" "$old/$1"
    if cmp -s "$old/$1"{,.before}; then fail "$1 is not changed by $2"; fi
}

# The command that follows must end with this status, and print this text.
expect() {
    local printed status=0
    printed=$("${@:3}" 2>&1) || status=$?
    [[ $status == "$1" && $printed == *"$2"* ]] || fail "${*:3} ended with $status, and printed: $printed"
}

# It installs stele, and builds a project of its own.
SOURCE=$old bash "$old/tests/project/getting_started.sh"

# The other pages become programs by the function that 1.0 tested them with.
eval "$(sed -n '/^program_of()/,/^}/p' "$old/tests/project/docs.sh")"
mkdir "$old/pages"
for page in "$old"/docs/*.md; do
    if [[ $page != */getting-started.md ]] && grep -q '^```cpp' "$page"; then
        program_of "$page" >"$old/pages/page-$(basename "$page" .md).cpp"
    fi
done

cat >"$old/CMakeLists.txt" <<END
cmake_minimum_required(VERSION 3.21)
project(old LANGUAGES CXX)
$(blocks cmake "$old/docs/building.md" 1 | grep '^find_package')
link_libraries(stele::stele)
add_compile_options(-ffp-contract=off -Wno-unused-result)
file(GLOB programs pages/*.cpp examples/*.cpp)
foreach(source IN LISTS programs)
  cmake_path(GET source STEM name)
  add_executable(\${name} \${source})
endforeach()
foreach(name hunt rpg)
  file(GLOB sources examples/\${name}/*.cpp)
  add_executable(\${name} \${sources})
endforeach()
target_compile_options(hunt PRIVATE -O2)
END
cmake --install "$BUILD" --prefix usr >/dev/null
cmake -S "$old" -B build -G Ninja -DCMAKE_PREFIX_PATH="$scratch/usr"
cmake --build build --parallel "${JOBS:-$(getconf _NPROCESSORS_ONLN)}"
# The examples are now those of 1.0, and the tool is still today's.
PATH=$scratch/build:$PATH

# The changelog has these two changes to what the tool prints.
edit docs/merging.md '/^stele: nothing was merged/s/"ours" or "theirs",/"ours", "theirs" or another that it offers,/'
edit docs/replay.md '/-> -212.71872$/a to see both runs there:\nstele serve host.journal guest.journal'

for page in "$old"/docs/*.md; do
    [[ $page != */getting-started.md ]] || continue
    name=page-$(basename "$page" .md)
    mkdir -p "$scratch/$name"/{program,console}
    cd "$scratch/$name/program"
    if [[ -f $old/pages/$name.cpp ]]; then "$name" >/dev/null || fail "the program of ${page##*/} does not run"; fi
    cd ../console
    cp "$old"/examples/cellar/* .
    check_console "$page"
done

mkdir "$scratch/examples"
cd "$scratch/examples"
diff <(blocks text "$old/README.md") <(quickstart)
expect 0 '{mesh: "barrel", offset: [1, 0, 0, 0, 0, 1,' assets

# hunt reaches the hash that it did in 1.0, but has to say that it appends to a recording.
expect 0 'tick 20,' hunt --until 20 --save early.stele --record run.journal
expect 0 'tick 1000, 3294 caught, hash b12f9e407fcf1d8a' hunt --load early.stele --until 1000
expect 2 ExistingTicks::append hunt --load early.stele --until 30 --record run.journal
expect 0 'ok, 21 ticks' stele verify run.journal
edit examples/hunt/main.cpp 's/\.metadata = {{"game", "hunt"}}/&, .existing = stele::ExistingTicks::append/'

# The later releases of rpg have to declare the field and the type that they removed.
expect 0 '{day: 2, rain: false}' rpg 1 saves
cp saves/adventure.stele first.stele
for version in 2 3; do
    expect 1 'removed("' rpg $version saves
    cmp first.stele saves/adventure.stele
    edit examples/rpg/version$version.cpp \
        's/STELE_FIELDS(Clock, day/&, removed("rain")/; s/\.migration(2, split_stats)/&.removed("Stats")/'
done

cmake --build "$scratch/build" --target hunt rpg
expect 0 'tick 30,' hunt --load early.stele --until 30 --record run.journal
expect 0 'ok, 31 ticks' stele verify run.journal
cp -r saves direct
expect 0 '{hp: 28, most: 30}' rpg 2 saves
expect 0 '{points: 27, most: 30}' rpg 3 saves
expect 0 '{points: 28, most: 30}' rpg 3 direct
