// The types that the model test plays with.
#pragma once

#include <stele/schema.hpp>

#include <array>
#include <random>

namespace model {

using stele::Entity;

// clang-format off
struct Armor { int n = 0; };                                 STELE_FIELDS(Armor, n);
struct Bag { int n = 0; std::string text; int cache = 0; };  STELE_FIELDS(Bag, n, text, transient(cache));
struct Burning { int n = 0; };                               STELE_FIELDS(Burning, n);
struct Clock { int n = 0; int cache = 0; };                  STELE_FIELDS(Clock, n, transient(cache));
struct Follows { int n = 0; };                               STELE_FIELDS(Follows, n);
struct Likes { int n = 0; int cache = 0; };                  STELE_FIELDS(Likes, n, transient(cache));
struct Sprite { int n = 0; };                                STELE_FIELDS(Sprite, n);
struct ChildOf {};
struct Dazed {};
struct Frozen {};
struct Needs {};
// clang-format on

/// In the order of their names, which is the order of tables and of cleanup. `Burning` is both a
/// component and a relation. `Knows` and `Mana` are run-time types, which `extend` brings.
enum Type : std::uint8_t {
    armor,
    bag,
    burning,
    burning_pair,
    child_of,
    dazed,
    follows,
    frozen,
    knows,
    likes,
    mana,
    needs,
    sprite,
    type_count
};
inline constexpr std::array components{armor, bag, burning, dazed, frozen, mana, sprite};
inline constexpr std::array keyed_components{armor, bag, burning, mana, sprite};
inline constexpr std::array relations{burning_pair, child_of, follows, knows, likes, needs};

/// `render` is transient.
enum Aspect : std::uint8_t { primary, render, status };
inline constexpr std::array aspects{primary, render, status};
inline constexpr std::array aspect_names{"main", "render", "status"};

struct TypeInfo {
    const char* name;
    Aspect aspect;
    bool relation = false;
    bool tag = false;
    bool late = false;

    [[nodiscard]] constexpr bool transient() const { return aspect == render; }
};
inline constexpr std::array<TypeInfo, type_count> info{{
    {.name = "Armor", .aspect = primary},
    {.name = "Bag", .aspect = primary},
    {.name = "Burning", .aspect = status},
    {.name = "Burning", .aspect = status, .relation = true},
    {.name = "ChildOf", .aspect = primary, .relation = true, .tag = true},
    {.name = "Dazed", .aspect = status, .tag = true},
    {.name = "Follows", .aspect = render, .relation = true},
    {.name = "Frozen", .aspect = primary, .tag = true},
    {.name = "Knows", .aspect = primary, .relation = true, .late = true},
    {.name = "Likes", .aspect = primary, .relation = true},
    {.name = "Mana", .aspect = primary, .late = true},
    {.name = "Needs", .aspect = primary, .relation = true, .tag = true},
    {.name = "Sprite", .aspect = render},
}};

struct ReaderInfo {
    const char* name;
    Type relation;
    bool late = false;
};
inline constexpr std::array<ReaderInfo, 6> readers{{{"children", child_of},
                                                    {"fans", likes},
                                                    {"friends", likes},
                                                    {"followers", follows},
                                                    {"needy", needs, true},
                                                    {"pupils", knows, true}}};

/// The value of any of the types. The fields that a type lacks are zero.
struct Datum {
    int n = 0;
    /// That of a bag's text.
    std::size_t length = 0;
    int cache = 0;
    friend bool operator==(const Datum&, const Datum&) = default;
};

template <class T> T object_of([[maybe_unused]] const Datum& datum) {
    T object;
    if constexpr (requires { object.n; }) object.n = datum.n;
    if constexpr (requires { object.text; }) object.text.assign(datum.length, 'x');
    if constexpr (requires { object.cache; }) object.cache = datum.cache;
    return object;
}

template <class T> Datum datum_of([[maybe_unused]] const T& object) {
    Datum datum;
    if constexpr (requires { object.n; }) datum.n = object.n;
    if constexpr (requires { object.text; }) datum.length = object.text.size();
    if constexpr (requires { object.cache; }) datum.cache = object.cache;
    return datum;
}

stele::Value value_of(Type type, const Datum& datum);
Datum datum_of(const stele::Value& value);
Type type_of(const stele::Declaration& declaration);

/// Gives the same numbers with every standard library.
class Random {
  public:
    explicit Random(std::uint32_t seed) : engine_(seed) {}
    std::size_t below(std::size_t bound) { return engine_() % bound; }
    bool one_in(std::size_t odds) { return below(odds) == 0; }
    template <class Range> auto of(const Range& range) { return range[below(std::size(range))]; }

  private:
    std::mt19937 engine_;
};

/// All that a seed fixes before its first step.
struct Setup {
    explicit Setup(std::uint32_t from);

    /// `order` shuffles the declarations.
    [[nodiscard]] stele::Schema schema(bool extended, std::uint32_t order) const;

    std::uint32_t seed;
    /// Its tables span several pages.
    bool big;
    /// It has enough entities for lists of more than 64 pairs, as every big one does.
    bool roomy;
    bool threaded = false;
    std::size_t max_entities = SIZE_MAX;
    /// Of each relation. `ChildOf` is always exclusive.
    std::array<stele::RelationOptions, type_count> options;
    /// Whether each of the `keyed_components` has an index on `n`. A bag then has one on its text
    /// too.
    std::array<bool, type_count> indexed{};
};

} // namespace model
