#!/usr/bin/env bash
# The README shows the quickstart and its real output, and the manual's examples run.
# shellcheck source=tests/project/common.sh
source "$(dirname "$0")/common.sh"

# The fenced blocks of one language in a page.
blocks() { awk -v fence="\`\`\`$1" '/^```/ { inside = $0 == fence; next } inside' "$2"; }

diff <(blocks cpp "$SOURCE/README.md") <(grep -v clang-format "$SOURCE/examples/quickstart.cpp")
diff <(blocks text "$SOURCE/README.md") <(quickstart)

# Each console example gives the output that it shows.
cp "$SOURCE"/examples/cellar/* .
for page in "$SOURCE"/docs/*.md; do
    blocks console "$page" >shown.txt
    sed -n 's/^\$ //p' shown.txt | while read -r line; do
        echo "\$ $line"
        bash -c "$line" 2>&1 || (($? == 1))
    done >printed.txt
    diff shown.txt printed.txt || fail "$page shows other output"
done

read -ra flags <<<"$CXXFLAGS"
# Reading the headers would be most of the time.
echo '#include <stele/stele.hpp>' >all.hpp
"$CXX" "${flags[@]}" -std=c++20 -pthread -I"$SOURCE/lib/include" -x c++-header all.hpp -o all.hpp.gch

# A page's first block declares its types, and the others are the body of a program.
for page in "$SOURCE"/docs/*.md; do
    grep -q '^```cpp' "$page" || continue
    awk '/^```/ { inside = $0 == "```cpp"; if (inside && ++seen == 2) print "int main() {"; next } inside
         END { print (seen == 1 ? "int main() {}" : "}") }' "$page" >page.cpp
    # shellcheck disable=SC2086 # a list of libraries
    "$CXX" "${flags[@]}" -std=c++20 -I"$SOURCE/lib/include" -include all.hpp page.cpp $LIBRARIES $LDFLAGS -pthread -o page || fail "$page does not compile"
    ./page || fail "$page does not run"
done
