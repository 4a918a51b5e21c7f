// What the page format needs to know of a type. docs/binary-formats.md has the whole of it.
#pragma once

#include <stele/type.hpp>
#include <stele/value.hpp>

namespace stele::detail {

/// What a list stands for, if an index does not say which element is which. Files record it for
/// merges, but it is no part of a type's equality or hash.
enum class Multi : std::uint8_t {
    none,
    set, ///< a multiset or a heap
    map, ///< a multimap, whose elements are structs of `key` and `value`
};

struct TypeAccess {
    using Node = Type::Node;
    static const auto& facts(const Type& type) { return *type.facts_; }
    static auto& pointer(Type& type) { return type.facts_; }
    static Type make(Node node);
    /// The same struct, for which `is_duration` holds.
    static Type as_duration(const Type& structure);
    /// The set of the single bits of an unsigned enum, whose element has these `listed_flags`.
    static Type flag_set(const Type& listed);
    static Type list(Type element, Multi multi);
};

Multi multi_of(const Type& type);

// Like `Field::was`, these two are no part of a description. Only a C++ type has them.

/// Whether this is a duration of <chrono>, to which a load converts other units.
bool is_duration(const Type& type);
/// Of the element of a set of flags: an enum of all that `STELE_FLAGS` lists, masks too. Null for
/// any other type.
const Type* listed_flags(const Type& element);

/// The bytes that a value takes in its row of a page.
inline std::size_t row_size(const Type& type) { return TypeAccess::facts(type).row_size; }
/// Whether a value lies wholly in its row, with nothing in the page's heap.
inline bool is_flat(const Type& type) { return TypeAccess::facts(type).flat; }
/// Whether an `Entity` can occur anywhere in a value.
inline bool holds_entities(const Type& type) { return TypeAccess::facts(type).entities; }

/// A string, list or array of more bytes than this gets pages of its own.
inline constexpr std::size_t large_value_bytes = 4096;

constexpr bool is_signed(TypeKind kind) { return kind >= TypeKind::i8 && kind <= TypeKind::i64; }
constexpr bool is_integer(TypeKind kind) { return kind >= TypeKind::i8 && kind <= TypeKind::u64; }
constexpr bool is_scalar(TypeKind kind) { return kind <= TypeKind::entity; }
/// Whether a description of this kind has to say what its element is.
constexpr bool has_element(TypeKind kind) {
    return !is_scalar(kind) && kind != TypeKind::structure && kind != TypeKind::variant;
}

/// Whether it is an optional of a recursive type. That is laid out as a list of at most one
/// element, since a row cannot hold itself.
inline bool is_boxed(const Type& type) {
    return type.kind() == TypeKind::optional && type.is_recursive();
}

/// Whether a value's row holds a count, with the elements elsewhere.
inline bool is_counted(const Type& type) {
    switch (type.kind()) {
    case TypeKind::string:
    case TypeKind::list:
    case TypeKind::set:
    case TypeKind::map: return true;
    case TypeKind::array: return type.size() * row_size(type.element()) > large_value_bytes;
    default: return is_boxed(type);
    }
}

inline bool is_sequence(const Type& type) {
    return type.kind() == TypeKind::list || type.kind() == TypeKind::array ||
           type.kind() == TypeKind::set;
}

/// What orders the elements of a set or map. It lies at the start of each.
inline const Type& key_of(const Type& keyed) {
    return keyed.kind() == TypeKind::map ? keyed.element().fields()[0].type : keyed.element();
}

/// Whether null is one of a type's values, so that an optional of it is written `[value]`.
inline bool can_be_null(const Type& type) {
    return type.kind() == TypeKind::entity || type.kind() == TypeKind::optional;
}

inline bool is_number(const Value& value) {
    return value.kind() >= Value::Kind::integer && value.kind() <= Value::Kind::f64;
}

/// The integer that a number equals, such as 3 for 3.0; null when there is none.
Value whole_number(const Value& number);

/// Whether an integer value lies in the range of an integer kind.
bool fits(const Value& number, TypeKind kind);

/// An integer of this kind, from its bits sign-extended to 64.
inline Value integer_value(std::int64_t bits, TypeKind kind) {
    return kind == TypeKind::u64 ? Value(static_cast<std::uint64_t>(bits)) : Value(bits);
}

/// The bits of an integer value.
inline std::int64_t integer_bits(const Value& number) {
    return number.kind() == Value::Kind::integer ? number.as_int()
                                                 : static_cast<std::int64_t>(number.as_uint());
}

inline Value list_of(std::span<const Entity> entities) {
    return Value::list({entities.begin(), entities.end()});
}

/// The first handle in a value that is that of a local entity; null when there is none.
Entity first_local(const Value& value);

/// `type` if it is a struct, else a struct with the one field `value`. Both have the same bytes.
Type as_struct(const Type& type);

} // namespace stele::detail
