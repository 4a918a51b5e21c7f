#!/usr/bin/env bash
# Misuse that the compiler can see is refused, in words of ours.
# shellcheck source=tests/project/common.sh
source "$(dirname "$0")/common.sh"

compile() {
    printf '#include <stele/world.hpp>\n%s\nvoid use(stele::Schema& schema, stele::World& world, stele::Entity e) { %s; }\n' \
        "$1" "${2:-schema.component<T>(\"T\")}" | "$CXX" -std=c++20 -fsyntax-only -I"$SOURCE/lib/include" -xc++ - 2>&1
}

refused() {
    local message=$1 output
    shift
    if output=$(compile "$@"); then fail "this compiled: $*"; fi
    [[ $(grep -m1 error <<<"$output") == *"stele: "*"$message"* ]] || fail "wrong first error for $*: $output"
}

left_out="leaves out a field"
compile 'struct E {}; struct B { int a[9]; }; struct T : E, B { int b[2], c; }; STELE_FIELDS(T, a, b, transient(c));'
refused "$left_out" 'struct T { int a[9], b; }; STELE_FIELDS(T, a);'
refused "$left_out" 'struct B { int a, b; }; struct T : B { int c; }; STELE_FIELDS(T, a, c);'
refused "$left_out" 'struct B { int a; }; struct T : B { int b; }; STELE_FIELDS(T, b);'
refused "$left_out" 'struct R { explicit R(int); }; struct T { int a; R r{1}; }; STELE_FIELDS(T, a);'
refused "$left_out" 'union T { char a; long b; }; STELE_FIELDS(T, a);'
refused "static save" 'struct T {}; template <> struct stele::Adapter<T> { static int save(T); };'
refused "cannot be saved" 'struct T { int* p; }; STELE_FIELDS(T, p);'
refused "needs STELE_ENUM" 'enum class T { a };'
refused "trivially copyable" '' 'schema.relation<std::string>("R")'
refused "is a tag" 'struct R {};' '(void)world.relation<R>().get(e, e)'
refused "has a payload" '' 'world.relation<int>().add(e, e)'
