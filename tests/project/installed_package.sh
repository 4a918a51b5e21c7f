#!/usr/bin/env bash
# The packages hold everything, and a project without exceptions or RTTI builds from one that has
# been moved, through CMake and through pkg-config.
# shellcheck source=tests/project/common.sh
source "$(dirname "$0")/common.sh"

cpack --config "$BUILD/CPackConfig.cmake" -B made -G TGZ
mkdir usr
tar -C usr --strip-components=1 -xf made/stele-*.tar.gz
for file in bin/stele 'lib*/libstele.*' include/stele/stele.hpp share/stele/{world,diff}.schema.json \
    share/doc/stele/LICENSE share/bash-completion/completions/stele share/zsh/vendor-completions/_stele \
    share/fish/vendor_completions.d/stele.fish; do
    compgen -G "usr/$file" >/dev/null || fail "the archive lacks $file"
done
if grep -rlE "$SOURCE|$BUILD" usr/lib*/{cmake,pkgconfig}; then fail "the package names the folders that it was built in"; fi

# The dependencies of a .deb have to be Debian's own.
if [[ -f /etc/debian_version && ! ${CMAKE_PREFIX_PATH:-} ]]; then
    cpack --config "$BUILD/CPackConfig.cmake" -B made -G DEB
    dpkg-deb --extract made/stele_*.deb unpacked
    diff --recursive --brief usr unpacked/usr || fail "the .deb and the archive differ"
    [[ $(dpkg-deb --field made/stele_*.deb Depends) == *libzstd*  ]] || fail "the .deb does not depend on zstd"
fi

copy_consumer 1
cmake -S consumer -B build -DCMAKE_PREFIX_PATH="$PWD/usr" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
cmake --build build
check_flags build "$consumer_flags"
check_consumer build/consumer
[[ $(usr/bin/stele replay run.journal) == *"Health.hp      30 -> 22"* ]] || fail "the replay lacks the change"
usr/bin/stele diff run.journal slot.stele

libraries=(usr/lib*)
export PKG_CONFIG_PATH=$PWD/${libraries[0]}/pkgconfig:${CMAKE_PREFIX_PATH:-}/lib/pkgconfig
cp "$SOURCE/examples/quickstart.cpp" game.cpp
# shellcheck disable=SC2086,SC2317 # lists of flags; the manual's line calls it
c++() { command "$CXX" $CXXFLAGS "$@" $LDFLAGS; }
eval "$(blocks sh "$SOURCE/docs/building.md" 3)"
[[ $(LD_LIBRARY_PATH=${libraries[0]} ./game) == "$(quickstart)" ]] || fail "the build through pkg-config does not work"

version=$(pkg-config --modversion stele)
[[ $(usr/bin/stele --version) == "stele $version" ]] || fail "the tool is not at version $version"
for file in meson.build vcpkg.json; do
    grep -qE "version\"?: ['\"]${version}['\"]" "$SOURCE/$file" || fail "$file is not at version $version"
done

# What bash would offer for a command line.
offers() {
    # shellcheck source=tools/cli/completion/stele.bash
    source usr/share/bash-completion/completions/stele
    COMP_WORDS=(stele "$@") COMP_CWORD=$#
    _stele stele
    echo "${COMPREPLY[*]}"
}
[[ $(offers di) == "diff diverge" ]] || fail "completion of commands gave: $(offers di)"
[[ $(offers diff a.stele --ig) == "--ignore --ignore-layout" ]] || fail "completion of flags is wrong"
[[ ! $(offers diff a) ]] || fail "completion does not leave files to the shell"
