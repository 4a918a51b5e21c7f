// What the macros of fields.hpp expand to.
#pragma once

#include <array>
#include <cstddef>

#if defined(_MSC_VER) && !defined(__clang__) && (!defined(_MSVC_TRADITIONAL) || _MSVC_TRADITIONAL)
#error "stele: its macros need the standard preprocessor; compile with /Zc:preprocessor"
#endif

/// The argument by which descriptions are found. It is in the global namespace so that they are
/// found there as well as in their type's own.
template <class T> struct SteleTag {};

namespace stele::detail {

/// Those given to `was`, then nulls.
using OldNames = std::array<const char*, 4>;

/// What is known of a listed field, base or alternative, apart from its type.
struct Listed {
    const char* name = nullptr;
    OldNames was{};
    /// Of a base. It is made in the macro, where a private base can be reached.
    void* (*upcast)(void* derived) = nullptr;
};

template <auto Pointer, bool Transient> struct ListedField : Listed {};
/// A reference or a bit-field.
template <class Held> struct ListedWithoutAddress : Listed {};
template <class Derived> struct ListedType : Listed {};
template <class Base> struct ListedBase : Listed {};
/// Its names are in `was`.
struct ListedRemoved : Listed {};
struct ListedRest : Listed {};

/// `Entry` takes the field's address in its result's type, where failing to is no error.
template <class Owner, class Held, class Entry>
constexpr auto list_field(Entry entry, Listed listed) {
    if constexpr (requires(Owner* owner) { entry(owner); }) {
        return decltype(entry(static_cast<Owner*>(nullptr))){listed};
    } else {
        return ListedWithoutAddress<Held>{listed};
    }
}

template <class... Fields> struct FieldList {
    const char* type_name;
    std::array<Listed, sizeof...(Fields)> fields;
};

template <class... Fields>
constexpr FieldList<Fields...> list_fields(const char* type_name, Fields... fields) {
    return {type_name, {static_cast<const Listed&>(fields)...}};
}

template <class E> struct ListedValue {
    const char* name;
    E value;
    OldNames was{};
};

template <class E, std::size_t N> struct ValueList {
    const char* type_name;
    std::array<ListedValue<E>, N> values;
};

template <class E, class... Values>
constexpr ValueList<E, sizeof...(Values)> list_values(const char* type_name, Values... values) {
    return {type_name, {values...}};
}

template <class... Names> constexpr auto list_names(const char*, Names... names) {
    return std::array<Listed, sizeof...(Names)>{names...};
}

} // namespace stele::detail

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names
#define STELE_DETAIL_SCAN1(...) __VA_ARGS__
#define STELE_DETAIL_SCAN4(...) STELE_DETAIL_SCAN1(STELE_DETAIL_SCAN1(STELE_DETAIL_SCAN1(STELE_DETAIL_SCAN1(__VA_ARGS__))))
#define STELE_DETAIL_SCAN16(...) STELE_DETAIL_SCAN4(STELE_DETAIL_SCAN4(STELE_DETAIL_SCAN4(STELE_DETAIL_SCAN4(__VA_ARGS__))))
#define STELE_DETAIL_SCAN64(...) STELE_DETAIL_SCAN16(STELE_DETAIL_SCAN16(STELE_DETAIL_SCAN16(STELE_DETAIL_SCAN16(__VA_ARGS__))))
#define STELE_DETAIL_SCAN(...) STELE_DETAIL_SCAN64(STELE_DETAIL_SCAN64(STELE_DETAIL_SCAN64(STELE_DETAIL_SCAN64(__VA_ARGS__))))

// `, F(a), F(b), ...` for up to 340 arguments.
#define STELE_DETAIL_EACH(F, ...) __VA_OPT__(STELE_DETAIL_SCAN(STELE_DETAIL_STEP(F, __VA_ARGS__)))
#define STELE_DETAIL_STEP(F, first, ...) , F(first) __VA_OPT__(STELE_DETAIL_NEXT STELE_DETAIL_CALL(F, __VA_ARGS__))
#define STELE_DETAIL_NEXT() STELE_DETAIL_STEP
#define STELE_DETAIL_CALL ()

// `T` from `T` or `(T)`.
#define STELE_DETAIL_BARE(...) STELE_DETAIL_PASTE(STELE_DETAIL_DROP_, STELE_DETAIL_OPEN __VA_ARGS__)
#define STELE_DETAIL_OPEN(...) STELE_DETAIL_OPEN __VA_ARGS__
#define STELE_DETAIL_DROP_STELE_DETAIL_OPEN
#define STELE_DETAIL_PASTE(a, ...) STELE_DETAIL_PASTE_NOW(a, __VA_ARGS__)
#define STELE_DETAIL_PASTE_NOW(a, ...) a##__VA_ARGS__

// A field, from `name`, `was(name, "old")`, `transient(name)`, `base(Type)`, `removed("old")` or
// `skip_rest()`.
#define STELE_DETAIL_FIELD(x) STELE_DETAIL_FIELD_SPLIT(STELE_DETAIL_IF_##x, x, STELE_DETAIL_SAVED, )
#define STELE_DETAIL_IF_was(...) , (__VA_ARGS__), STELE_DETAIL_RENAMED
#define STELE_DETAIL_RENAMED(names) STELE_DETAIL_RENAMED_FIELD names
#define STELE_DETAIL_RENAMED_FIELD(x, ...) STELE_DETAIL_MEMBER(x, false, __VA_ARGS__)
#define STELE_DETAIL_IF_transient(x) , x, STELE_DETAIL_TRANSIENT
#define STELE_DETAIL_IF_base(...) , (__VA_ARGS__), STELE_DETAIL_BASE
#define STELE_DETAIL_IF_removed(...) , (__VA_ARGS__), STELE_DETAIL_REMOVED
#define STELE_DETAIL_REMOVED(names) STELE_DETAIL_REMOVED_NAMES names
#define STELE_DETAIL_REMOVED_NAMES(...) ::stele::detail::ListedRemoved{{nullptr, {__VA_ARGS__}}}
#define STELE_DETAIL_IF_skip_rest() , unused, STELE_DETAIL_REST
#define STELE_DETAIL_REST(unused) ::stele::detail::ListedRest{}
#define STELE_DETAIL_FIELD_SPLIT(...) STELE_DETAIL_FIELD_PICK(__VA_ARGS__)
#define STELE_DETAIL_FIELD_PICK(unused, x, F, ...) F(x)
#define STELE_DETAIL_SAVED(x) STELE_DETAIL_MEMBER(x, false, )
#define STELE_DETAIL_TRANSIENT(x) STELE_DETAIL_MEMBER(x, true, )
#define STELE_DETAIL_MEMBER(x, unsaved, ...) ::stele::detail::list_field<SteleSelf, decltype(SteleSelf::x)>( \
    []<class SteleOwner>(SteleOwner*) -> ::stele::detail::ListedField<&SteleOwner::x, unsaved> { return {}; }, {#x, {__VA_ARGS__}})
#define STELE_DETAIL_BASE(B) ::stele::detail::ListedBase<STELE_DETAIL_BARE(B)>{{nullptr, {}, \
    [](void* derived) -> void* { return static_cast<STELE_DETAIL_BARE(B)*>(static_cast<SteleSelf*>(derived)); }}}

// An enum's value, a variant's alternative or a derived type, from `name` or `was(name, "old")`.
#define STELE_DETAIL_VALUE(x) STELE_DETAIL_NAMES_SPLIT(STELE_DETAIL_VALUE_WAS, STELE_DETAIL_NAMES_##x, (x, ), )
#define STELE_DETAIL_NAME(x) STELE_DETAIL_NAMES_SPLIT(STELE_DETAIL_NAME_WAS, STELE_DETAIL_NAMES_##x, (x, ), )
#define STELE_DETAIL_TYPE(x) STELE_DETAIL_NAMES_SPLIT(STELE_DETAIL_TYPE_WAS, STELE_DETAIL_NAMES_##x, (x, ), )
#define STELE_DETAIL_NAMES_was(...) , (__VA_ARGS__)
#define STELE_DETAIL_NAMES_SPLIT(...) STELE_DETAIL_NAMES_PICK(__VA_ARGS__)
#define STELE_DETAIL_NAMES_PICK(F, unused, names, ...) F names
#define STELE_DETAIL_VALUE_WAS(x, ...) ::stele::detail::ListedValue<SteleSelf>{#x, SteleSelf::x, {__VA_ARGS__}}
#define STELE_DETAIL_NAME_WAS(x, ...) ::stele::detail::Listed{#x, {__VA_ARGS__}}
#define STELE_DETAIL_TYPE_WAS(x, ...) ::stele::detail::ListedType<x>{{#x, {__VA_ARGS__}}}

#define STELE_DETAIL_LISTING(function, T, make, F, ...)                             \
    constexpr auto function [[maybe_unused]] (::SteleTag<STELE_DETAIL_BARE(T)>) {   \
        using SteleSelf [[maybe_unused]] = STELE_DETAIL_BARE(T);                    \
        return ::stele::detail::make(#T STELE_DETAIL_EACH(F, __VA_ARGS__));         \
    }                                                                               \
    static_assert(true)

#define STELE_DETAIL_CONTAINER(function, ...)                                               \
    constexpr void function [[maybe_unused]] (::SteleTag<STELE_DETAIL_BARE(__VA_ARGS__)>) {} \
    static_assert(true)
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on
