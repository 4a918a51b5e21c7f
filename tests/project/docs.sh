#!/usr/bin/env bash
# The README shows the quickstart and its real output, and the manual's examples run.
# shellcheck source=tests/project/common.sh
source "$(dirname "$0")/common.sh"

diff <(blocks cpp "$SOURCE/README.md") <(grep -v clang-format "$SOURCE/examples/quickstart.cpp")
diff <(blocks text "$SOURCE/README.md") <(quickstart)
diff <(blocks cpp "$SOURCE/docs/entt.md" 1) <(sed '1,/^#pragma once$/d' "$SOURCE/examples/bees/saving.hpp" | tail -n +2 | grep -v clang-format)

# Reading the headers would be most of the time.
read -ra flags <<<"$CXXFLAGS -std=c++20 -pthread"
echo '#include <stele/stele.hpp>' >all.hpp
"$CXX" "${flags[@]}" -I"$SOURCE/lib/include" -x c++-header all.hpp -o all.hpp.gch

# A page's first block declares its types, and so does any block that is fenced as "cpp types". The
# others are the body of a program, and so is the code in a table's last column if that is headed stele.
program_of() {
    awk '/^```/ { inside = /^```cpp( types)?$/; types = inside && (!seen++ || /types/); next }
         types { print; next }
         inside { body = body $0 "\n" }
         /\| stele \|$/ { table = 1 } /^$/ { table = 0 }
         table && match($0, /`[^`]*` \|$/) { body = body substr($0, RSTART + 1, RLENGTH - 4) ";\n" }
         END { print "int main() {\n" body "}" }' "$1"
}

for page in "$SOURCE"/docs/*.md; do
    # It has a check of its own.
    [[ $page != */getting-started.md ]] || continue
    more=()
    if [[ $page == */entt.md ]]; then
        if [[ ! -d $ENTT_INCLUDE ]]; then
            echo "docs/entt.md is passed over, since EnTT was not found"
            continue
        fi
        more=(-isystem "$ENTT_INCLUDE" -I"$SOURCE/examples/bees")
    fi
    mkdir "$scratch/${page##*/}"
    cd "$scratch/${page##*/}"
    if grep -q '^```cpp' "$page"; then
        program_of "$page" >page.cpp
        # shellcheck disable=SC2086 # lists of libraries and flags
        "$CXX" "${flags[@]}" -Wno-unused-result -I"$SOURCE/lib/include" "${more[@]}" -include ../all.hpp page.cpp $LIBRARIES $LDFLAGS -o page ||
            fail "$page does not compile"
        ./page || fail "$page does not run"
    fi
    rm -rf ./*
    cp "$SOURCE"/examples/{cellar/*,bees/*.json} .
    check_console "$page"
done
