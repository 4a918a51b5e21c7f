#!/usr/bin/env bash
# Misuse that the compiler can see is refused, in words of ours.
# shellcheck source=tests/project/common.sh
source "$(dirname "$0")/common.sh"

# The headers are read once, into a precompiled one.
cat >common.hpp <<'END'
#include <stele/world.hpp>
struct Tag {};
struct Unique { std::unique_ptr<int> p; };
STELE_FIELDS(Unique, p);
END
read -ra flags <<<"$CXXFLAGS"
flags+=(-std=c++20 -I"$SOURCE/lib/include")
"$CXX" "${flags[@]}" -xc++-header common.hpp -o common.hpp.gch

compile() {
    printf '%s\nvoid use(stele::Schema& schema, stele::World& world, const stele::World& fixed, stele::Entity e) { %s; }\n' \
        "$1" "${2:-schema.component<T>(\"T\")}" | "$CXX" "${flags[@]}" -fsyntax-only -include common.hpp -xc++ - 2>&1
}

# There must be one error, and it must be ours.
refused() {
    local message=$1 output errors
    shift
    if output=$(compile "$@"); then fail "this compiled: $*"; fi
    errors=$(grep 'error:' <<<"$output")
    # After one in a class, clang drops the class and reports each use. There ours must come first.
    [[ $CXX != *clang* ]] || errors=${errors%%$'\n'*}
    [[ $errors == *"stele: "*"$message"* && $errors != *$'\n'* ]] || fail "wrong errors for $*: $errors"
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
refused "cannot make this type" 'struct R { explicit R(int); int n; }; STELE_FIELDS(R, n); using T = std::vector<R>;'
refused "const field" 'using T = std::tuple<const int>;'
refused "needs STELE_ENUM" 'enum class T { a };'
refused "wchar_t differs" 'struct T { wchar_t c; }; STELE_FIELDS(T, c);'
refused "distribution cannot be saved" $'#include <random>\nusing T = std::normal_distribution<>;'
refused "file clock" $'#include <filesystem>\nusing T = std::filesystem::file_time_type;'
refused "an answer of its own" 'stele::Result<bool> next();' 'while (next()) {}'
refused "trivially copyable" '' 'schema.relation<std::string>("R")'
refused "is a tag" 'struct R {};' '(void)world.relation<R>().get(e, e)'
refused "has a payload" '' 'world.relation<int>().add(e, e)'
refused "is a tag" '' 'world.relation<Tag>().add(e, e, {})'
refused "is a tag" '' 'world.relation<Tag>().each_target(e, [](stele::Entity, const Tag&) {})'
refused "is a tag" '' 'world.spawn(stele::PairTo<Tag>(e, {}))'
refused "has a payload" '' 'world.spawn(stele::PairTo<int>(e))'
refused "has a payload" '' 'world.shared_relation<int>().add(0, e, e)'
refused "no references to payloads" '' '(void)world.relation("R").edit(e, e)'
refused "const world" '' '(void)fixed.relation<int>().edit(e, e)'
refused "const world" '' 'fixed.relation<Tag>().add(e, e)'
refused "const world" '' 'fixed.relation<Tag>().remove(e, e)'
refused "const world" '' 'fixed.query<int>().despawn_all()'
refused "const world" '' '(void)fixed.query<int>().batch()'
refused "const world" '' 'fixed.query<int>().par_each([](stele::JobCommands&, const int&) {})'
refused "spawn lists a component twice" '' 'world.spawn(1, 2)'
refused "query lists a component twice" '' '(void)world.query<int, stele::Optional<const int>>()'
refused "use relation<R>()" '' 'world.add(e, stele::PairTo<Tag>(e))'
refused "use relation<R>()" '' 'stele::Commands(world).add(e, stele::PairTo<Tag>(e))'
refused "cannot be copied" '' 'world.spawn_many(2, Unique{})'
refused "cannot be copied" '' 'stele::Template(world).set(Unique{})'
refused "from an index to a value" '' 'stele::Template(world).spawn_many(2, 1.5F)'
refused "a query's callback" '' 'world.query<const int>().each([](int&) {})'
refused "a query's callback" '' 'fixed.query<int>().each([](int&) {})'
refused "cannot stop it" '' 'world.query<int>().each([](int&) { return false; })'
refused "only the Entity" '' 'world.query<int>().each_immediate([](stele::Entity, int&) {})'
refused "Template's spawn_many" '' 'world.spawn_many(2, [](std::size_t) { return 1; })'
refused "each_span's callback" '' 'world.query<int>().each_span([](std::span<int>) {})'
refused "has no span" '' 'world.query<Tag>().each_span([](auto, auto) {})'
refused "each_pair's callback" '' 'world.query<>().each_pair<int>([](stele::Entity, stele::Entity) {})'
refused "par_each's callback" '' 'world.query<int>().par_each([n = 0](int&) mutable { ++n; })'
refused "each_change's callback" '' '(void)world.query<int>().each_change({}, [](int) {})'
refused "takes no Lookup" '' '(void)world.query<>().any_of<stele::Lookup<int>>()'
refused "not in a filter" '' '(void)world.query<>().with<stele::Optional<int>>()'
refused "a reader's callback" '' 'world.reader<int>("r").drain([](int) {})'
refused "observer of a component" '' 'world.on_add<int>([](stele::Entity, int&) {})'
refused "observer of a relation" '' 'world.on_pair<int>([](stele::Entity) {})'
refused "each_target and each_source" '' 'world.relation<int>().each_source(e, [](stele::Entity, int&) {})'

# Which list a bare position is in could only be guessed.
compile '' 'world.relation<Tag>().move(e, e, {.in_sources = 0})'
for bare in '{0}' '{{}, 0}'; do
    if compile '' "world.relation<Tag>().move(e, e, $bare)" >/dev/null; then fail "the position $bare compiled"; fi
done

# The headers compile after those of Unreal, Apple, Qt, X11 and Windows, which take such words.
{
    sed -n 's/^\(#include <[a-z_]*>\)$/\1/p' "$SOURCE"/lib/include/stele/{.,detail}/*.hpp
    for word in check verify ensure require foreach; do echo "#define $word(...) taken!"; done
    for word in slots signals emit forever None Bool Status Success near far small interface IN OUT DELETE; do
        echo "#define $word taken!"
    done
    echo '#define min(a, b) taken!'
    echo '#define max(a, b) taken!'
    echo '#include <stele/stele.hpp>'
} | "$CXX" "${flags[@]}" -fsyntax-only -xc++ -
