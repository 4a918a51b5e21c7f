#!/usr/bin/env bash
# Misuse that the compiler can see is refused, in words of ours.
# shellcheck source=tests/project/common.sh
source "$(dirname "$0")/common.sh"

# The headers are read once, into a precompiled one.
cat >common.hpp <<'END'
#include <stele/world.hpp>
#include <any>
#include <atomic>
#include <filesystem>
#include <mutex>
#include <random>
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
refused "needs STELE_ENUM" 'enum class T { a };'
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

# A type that cannot be saved gets one error, which names it and its field, and says what to do. Each
# case is the advice, a part of the type's name, and the field's declaration. They are compiled together.
prelude='
struct Plain { int a; };
enum class Unnamed { a };
struct Shape { virtual ~Shape() = default; int id = 0; };
struct Loose { virtual void draw(); };
struct Looser : Loose {};
STELE_DERIVED(Loose, Looser);
struct Tool { virtual ~Tool() = default; };
struct Saw : Tool { int teeth = 0; };
STELE_DERIVED(Tool, Saw);
struct Made { explicit Made(int); int a; };
STELE_FIELDS(Made, a);
struct Hidden;
struct Free { void operator()(int*) const; };
namespace glm { struct mat { float cells[4]; }; }
'
cases=(
    'an address cannot be saved|Plain|Plain* field'
    'a reference cannot be loaded|Plain|Plain& field'
    'a weak_ptr would lose its owner; use an entity|weak_ptr<|std::weak_ptr<int> field'
    'would lose its sharing; use an entity|shared_ptr<|std::shared_ptr<int> field'
    'a view does not own|string_view|std::string_view field'
    'a view does not own|span<|std::span<int> field'
    'a view does not own|const char|const char* field'
    'code cannot be saved|function<|std::function<void()> field'
    'code cannot be saved|void (*)|void (*field)()'
    'use a std::variant|any|std::any field'
    'an atomic cannot move|atomic<|std::atomic<int> field'
    'a mutex has no value|mutex|std::mutex field'
    'use double|long double|long double field'
    'wchar_t differs|wchar_t|wchar_t field'
    'more than 64 bits|__int128|__int128_t field'
    'needs STELE_ENUM|Unnamed|Unnamed field'
    'give it STELE_FIELDS|Plain|Plain field'
    'a bit-field cannot be listed|BitField<|unsigned field : 3'
    'a const field|const int|const int field'
    'custom deleter|Free|std::unique_ptr<int, Free> field'
    'does not know its length|unique_ptr<|std::unique_ptr<int[]> field'
    'an incomplete type|Hidden|std::shared_ptr<const Hidden> field'
    'with STELE_DERIVED|Shape|std::unique_ptr<Shape> field'
    'needs a virtual destructor|Loose|std::shared_ptr<const Loose> field'
    'give it STELE_FIELDS|Saw|std::unique_ptr<Tool> field'
    'an address cannot be saved|Plain|std::map<int, std::vector<std::optional<Plain*>>> field'
    'needs STELE_ENUM|Unnamed|std::variant<int, std::pair<int, std::array<Unnamed, 2>>> field[2]'
    'distribution cannot be saved|normal_distribution<|std::normal_distribution<> field'
    'the file clock|time_point<|std::filesystem::file_time_type field'
    'a const field|const int|std::tuple<const int> field'
    'cannot make this type|Made|std::vector<Made> field'
    'include <stele/glm.hpp>|glm::mat|glm::mat field'
)
declarations=$prelude uses=
for i in "${!cases[@]}"; do
    declarations+="struct Owner$i { int before; ${cases[$i]##*|}; }; STELE_FIELDS(Owner$i, before, field);"$'\n'
    uses+="schema.component<Owner$i>(\"T\");"
done
[[ $CXX != *clang* ]] || flags+=(-ferror-limit=0)
if output=$(compile "$declarations" "$uses"); then fail "types that cannot be saved compiled"; fi
# g++ prints the condition in a note of its own.
errors=$(awk '/error:/ { printf "\n%s", $0 } /note:.*can_save.*evaluates to false/ { printf " %s", $0 }' <<<"$output")
for i in "${!cases[@]}"; do
    IFS='|' read -r advice type _ <<<"${cases[$i]}"
    error=$(grep -E "&Owner$i::field|Owner$i, .*\"field\"" <<<"$errors") || fail "no error names the field of ${cases[$i]}: $errors"
    [[ $error == *"stele: "*"$advice"* && $error == *"can_save<"*"$type"* ]] || fail "wrong error for ${cases[$i]}: $error"
done
(($(grep -c 'error:' <<<"$errors") == ${#cases[@]})) || fail "there is more than one error for each type: $errors"

tool='struct Tool { virtual ~Tool() = default; }; struct Saw : Tool {}; using T = std::unique_ptr<Tool>;'
refused "an address cannot be saved" 'using T = std::vector<int*>;'
refused "must derive publicly" "$tool STELE_DERIVED(Tool, Saw, Tag);"
refused "must be movable" 'struct T { std::string a; std::mutex b; }; STELE_FIELDS(T, a, transient(b));'
# The precompiled header has RTTI.
output=$("$CXX" "${flags[@]}" -fno-rtti -fsyntax-only -xc++ - 2>&1 <<<"#include <stele/schema.hpp>
$tool STELE_DERIVED(Tool, Saw); void use(stele::Schema& schema) { schema.component<T>(\"T\"); }" || true)
[[ $(grep -c 'error:' <<<"$output") == 1 && $output == *"stele: without RTTI"* ]] || fail "without RTTI: $output"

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
