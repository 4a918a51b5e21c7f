# shellcheck shell=bash disable=SC2154 # tools/dev reads this in, and has the rest of the names
# `tools/dev matrix`. A route is a way in which a game gets stele. A platform builds and tests it in
# build-matrix/NAME, and leaves there the files of tests/formats as it writes them. `firefox` runs
# the tests of tests/viewer in that browser, and `farm` the jobs of examples/farm on DuckDB and Spark.

routes=(git subproject subdirectory install)
platforms=(libcxx conda meson windows dll arm64)
libcxx_packages=(clang-16 libc++-16-dev libc++abi-16-dev)
matrix_root=$PWD/build-matrix

# Runs a script of tests/project.
project_check() { SOURCE=$PWD BUILD=$PWD/build CXX=${CXX:-g++} bash "tests/project/$1.sh"; }

route() {
    case $1 in
    git)
        need "${libcxx_packages[@]}"
        CXX=clang++-16 CXXFLAGS=-stdlib=libc++ project_check routes/git
        ;;
    subproject | install)
        need meson
        project_check "routes/$1"
        ;;
    *) project_check "routes/$1" ;;
    esac
}

# Debian's cpp-httplib is compiled for this processor and libstdc++. conda-forge's is only a header.
use_httplib_header() {
    local root=$matrix_root/httplib
    [[ -d $root/conda-meta ]] || conda_forge "$root" --no-deps cpp-httplib
    options+=(-DSTELE_HTTPLIB_INCLUDE="$root/include")
}

# The dependencies for another platform: conda-forge's libraries, and Debian's headers for the rest.
cross_root() {
    local root=$matrix_root/$1 header
    [[ -d $root/conda-meta ]] || conda_forge "$root" --platform "$1" --no-deps "${@:2}"
    mkdir -p "$root/include"
    for header in flatbuffers rapidjson fast_float websocketpp xxhash.h CLI fmt catch2 glm; do
        ln -sf "/usr/include/$header" "$root/include"
    done
}

# Not every mirror of conda-forge has it for Windows, so it is built from Debian's source package.
# apt gets that through lists of its own, which leaves the system's settings as they are.
build_utf8proc_for_windows() (
    mkdir -p "$1"/{lib,utf8proc/lists/partial}
    cd "$1/utf8proc" || exit
    # shellcheck disable=SC2016 # apt fills those in
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' | sort -u >sources.list
    local apt=(apt-get -qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=-
        -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD")
    "${apt[@]}" update
    "${apt[@]}" source utf8proc >/dev/null
    x86_64-w64-mingw32-gcc-posix -O2 -DUTF8PROC_STATIC -c utf8proc-*/utf8proc.c
    cp utf8proc-*/utf8proc.h ../include
    x86_64-w64-mingw32-ar rcs ../lib/libutf8proc.a utf8proc.o
)

# Sets `options` for CMake, and what runs the platform's programs.
prepare() {
    local root
    options=() LAUNCHER='' SUFFIX='' PROGRAMS=$matrix_root/$1/bin
    case $1 in
    gcc) PROGRAMS=$PWD/build/bin ;;
    libcxx)
        need "${libcxx_packages[@]}"
        options=(-DCMAKE_CXX_COMPILER=clang++-16 -DCMAKE_CXX_FLAGS=-stdlib=libc++ -DBUILD_SHARED_LIBS=ON)
        use_httplib_header
        ;;
    conda)
        root=$matrix_root/linux-64
        [[ -d $root/conda-meta ]] || conda_forge "$root" zstd zlib libutf8proc libsqlite xxhash flatbuffers rapidjson \
            fast_float websocketpp cli11 fmt cpp-httplib catch2
        # Its Catch2 needs its own libstdc++.
        options=(-DCMAKE_PREFIX_PATH="$root" -DCMAKE_EXE_LINKER_FLAGS="-L$root/lib -Wl,-rpath,$root/lib")
        ;;
    windows | dll)
        need g++-mingw-w64-x86-64-posix wine wine64
        cross_root win-64 zstd zlib libzlib libsqlite
        root=$matrix_root/win-64
        [[ -f $root/lib/libutf8proc.a ]] || build_utf8proc_for_windows "$root"
        options=(--toolchain cmake/toolchains/windows.cmake "-DCMAKE_FIND_ROOT_PATH=$root;$root/Library" -DCMAKE_PREFIX_PATH=/)
        use_httplib_header
        [[ $1 == windows ]] || options+=(-DBUILD_SHARED_LIBS=ON)
        LAUNCHER=wine SUFFIX=.exe
        export WINEPREFIX=$matrix_root/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' LC_ALL=C.UTF-8
        WINEPATH=$(dirname "$(x86_64-w64-mingw32-g++-posix -print-libgcc-file-name)")
        export WINEPATH="$WINEPATH;/usr/x86_64-w64-mingw32/lib;$root/Library/bin"
        # A program that starts while Wine's server is shutting down fails, so the server stays
        # between programs. It refuses to start if it is running already.
        mkdir -p "$WINEPREFIX"
        if wineserver --persistent=120 &>/dev/null; then wineboot &>/dev/null; fi
        ;;
    arm64)
        need g++-aarch64-linux-gnu qemu-user
        # Some builds of SQLite need ICU, but not this one.
        cross_root linux-aarch64 zstd zlib libzlib libutf8proc libsqlite=3.52.0=h022381a_0
        options=(--toolchain cmake/toolchains/arm64.cmake -DCMAKE_FIND_ROOT_PATH="$matrix_root/linux-aarch64" -DCMAKE_PREFIX_PATH=/)
        use_httplib_header
        LAUNCHER='qemu-aarch64 -L /usr/aarch64-linux-gnu'
        ;;
    esac
    export LAUNCHER SUFFIX PROGRAMS
}

# Runs the tests of a platform that `prepare` has chosen on the files that one wrote.
on_files_of() {
    STELE_FILES=$matrix_root/files/$1 $LAUNCHER "$PROGRAMS/stele_tests$SUFFIX" "$2"
}

platform() {
    local folder=$matrix_root/$1
    prepare "$1"
    case $1 in
    gcc) ;;
    meson)
        need meson
        [[ -d $folder ]] || meson setup "$folder" --buildtype=release -Dtests=true -Dwerror=true -Ddefault_library=shared --prefix="$folder/usr"
        meson test -C "$folder" --print-errorlogs
        meson install -C "$folder" --quiet
        mkdir -p "$PROGRAMS"
        ln -sf "$folder"/{usr/bin/stele,examples/hunt,tests/stele_tests} "$PROGRAMS"
        ;;
    dll)
        # The tests count allocations, which they cannot inside a DLL.
        configure "$folder" "${options[@]}" -DSTELE_WERROR=ON
        cmake --build "$folder" --parallel "$jobs" --target stele_cli hunt
        project_check other_platform
        return
        ;;
    *)
        configure_tests "$folder" "${options[@]}"
        cmake --build "$folder" --parallel "$jobs"
        # The viewer's page is compared below, so a browser would add nothing.
        ctest --test-dir "$folder" --parallel "$jobs" --output-on-failure --no-tests=error -LE browser --progress
        ;;
    esac
    [[ $1 == gcc ]] || project_check other_platform
    rm -rf "$matrix_root/files/$1"
    on_files_of "$1" '[.write]'
}

# Each platform opens the files of each. Only zstd's and FlatBuffers' own versions may change a byte.
exchange() {
    local reader writer file
    for reader; do
        prepare "$reader"
        for writer; do
            printf '%s opens the files of %s: ' "$reader" "$writer"
            on_files_of "$writer" '[formats]' | grep 'All tests passed'
        done
        for file in "$matrix_root"/files/gcc/*.{json,txt,stele}; do
            [[ $file != *.stele || $reader =~ libcxx|meson ]] || continue
            cmp "$file" "$matrix_root/files/$reader/${file##*/}"
        done
    done
}

in_firefox() {
    local root=$matrix_root/geckodriver
    need firefox-esr
    [[ -d $root/conda-meta ]] || conda_forge "$root" geckodriver
    configure_tests build
    cmake --build build --parallel "$jobs" --target stele_cli hunt rpg quickstart
    STELE_BROWSER=firefox PATH=$PATH:$root/bin \
        ctest --test-dir build --parallel "$jobs" --output-on-failure --no-tests=error -L browser
}

farm() {
    local root=$matrix_root/farm
    [[ -d $root/conda-meta ]] || conda_forge "$root" duckdb-cli pyspark openjdk=17 mypy
    configure_tests build
    cmake --build build --parallel "$jobs" --target stele_cli hunt
    # `tools/dev lint` has no PySpark to check the job against.
    "$root/bin/mypy" --strict --cache-dir "$root/mypy-cache" examples/farm
    PATH=$root/bin:$PATH JAVA_HOME=$root/lib/jvm SPARK_SUBMIT=$root/bin/spark-submit project_check many_recordings
}

upgrade() {
    build
    project_check upgrade
}

matrix() {
    local names=("$@") name written=(gcc)
    (($#)) || names=("${routes[@]}" "${platforms[@]}" firefox farm upgrade)
    [[ $* != --quick ]] || names=(git subproject)
    for name in "${names[@]}"; do
        [[ " ${routes[*]} fetch ${platforms[*]} firefox farm upgrade " == *" $name "* ]] || misused
    done
    need "${build_packages[@]}" "${test_packages[@]}"
    for name in "${names[@]}"; do
        say "Matrix: $name"
        if [[ $name == firefox ]]; then
            in_firefox
            continue
        elif [[ $name == farm || $name == upgrade ]]; then
            "$name"
            continue
        elif [[ " ${platforms[*]} " != *" $name "* ]]; then
            route "$name"
            continue
        fi
        configure_tests build
        cmake --build build --parallel "$jobs" --target stele_tests
        platform "$name"
        [[ $name == dll ]] || written+=("$name")
    done
    if ((${#written[@]} > 1)); then
        say "Exchanging files between: ${written[*]}"
        platform gcc
        exchange "${written[@]}"
    fi
    say "All passed: ${names[*]}"
}
