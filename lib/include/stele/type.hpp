/// @file
/// Run-time descriptions of types.
#pragma once

#include <stele/detail/function_ref.hpp>
#include <stele/result.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace stele {

namespace detail {
struct TypeAccess;
}

/// The kind of a `Type`. The enum's numbers are part of the file format.
enum class TypeKind : std::uint8_t {
    boolean,
    i8,
    i16,
    i32,
    i64,
    u8,
    u16,
    u32,
    u64,
    f32,
    f64,
    string,
    entity,
    enumeration,
    list,
    array,
    optional,
    structure,
    variant,
    map,
    set,
};

/// Returns the kind's name in the JSON format, such as `f32` or `struct`.
[[nodiscard]] std::string_view to_string(TypeKind kind);

struct Field;

/// One named value of an enum `Type`.
struct Enumerator {
    std::string name;
    /// The enumerator's number. In an enum of width `u64`, this holds the bits of the unsigned
    /// number.
    std::int64_t value = 0;
    /// The enumerator's names in older saves. Comparisons ignore them.
    std::vector<std::string> was{};
    friend bool operator==(const Enumerator& a, const Enumerator& b) {
        return a.name == b.name && a.value == b.value;
    }
};

/// Describes the structure of a value at run time, without a C++ type. It is immutable and cheap to
/// copy.
///
///     stele::Type::structure({{"length", stele::TypeKind::f32}})
class Type {
  public:
    /// The deepest nesting of a description, whatever the `Limits` allow.
    static constexpr std::size_t max_depth = 64;
    /// The deepest nesting of a value of a recursive type, whatever the `Limits` allow.
    static constexpr std::size_t max_value_depth = 4 * max_depth;
    /// The most numbers, strings and lists that one value may hold, not counting the elements of
    /// lists. That is enough for two 4096 x 4096 arrays.
    static constexpr std::size_t max_leaves = std::size_t{1} << 25;

    /// Makes a struct with no fields, which is the type of a tag.
    Type();
    /// Makes a bool, number, string or entity type.
    Type(TypeKind scalar);
    Type(const Type& other);
    Type(Type&& other) noexcept = default;
    Type& operator=(const Type& other);
    Type& operator=(Type&& other) noexcept = default;
    ~Type() = default;

    /// Makes an enum whose names are numbered from 0, in the narrowest unsigned integer that fits.
    [[nodiscard]] static Type enumeration(const std::vector<std::string>& names);
    /// Makes an enum with explicit numbers, stored as the integer kind `width`.
    [[nodiscard]] static Type enumeration(TypeKind width, std::vector<Enumerator> enumerators);
    [[nodiscard]] static Type list(Type element);
    /// Makes a list whose elements are distinct and in ascending order.
    [[nodiscard]] static Type set(Type element);
    [[nodiscard]] static Type array(Type element, std::size_t size);
    [[nodiscard]] static Type optional(Type element);
    /// Makes a struct. A load may drop the fields of older saves that `removed` names.
    [[nodiscard]] static Type structure(std::vector<Field> fields,
                                        std::vector<std::string> removed = {});
    [[nodiscard]] static Type variant(std::vector<Field> alternatives);
    [[nodiscard]] static Type map(Type key, Type value);
    /// Makes a type that contains itself, inside a list, set, map or optional. `define` returns the
    /// type, and uses `self` wherever the type refers to itself. Nest the calls for types that
    /// contain one another.
    [[nodiscard]] static Type recursive(detail::FunctionRef<Type(const Type& self)> define);

    [[nodiscard]] TypeKind kind() const { return facts_->kind; }
    /// Returns the fields of a struct, or the alternatives of a variant.
    [[nodiscard]] std::span<const Field> fields() const;
    /// Returns the field with this name, or null.
    [[nodiscard]] const Field* field(std::string_view name) const;
    /// Returns the names that were passed to `structure` as removed. Like `Field::was`, they are
    /// not part of the saved description.
    [[nodiscard]] std::span<const std::string> removed_fields() const;
    /// Returns the enumerator with this name, or null.
    [[nodiscard]] const Enumerator* enumerator(std::string_view name) const;
    /// Returns the first enumerator with this value, or null if the value has no name.
    [[nodiscard]] const Enumerator* enumerator_of(std::int64_t value) const;
    /// Returns the element type of a list, set, array or optional. For a map it is a struct of
    /// `key` and `value`, for a string it is `u8`, and for an enum it is the underlying integer
    /// type.
    [[nodiscard]] const Type& element() const {
        if (facts_->element == nullptr) refuse_element();
        return *facts_->element;
    }
    /// The number of elements of an array.
    [[nodiscard]] std::size_t size() const { return facts_->size; }
    [[nodiscard]] std::span<const Enumerator> enumerators() const;

    /// Whether this is a struct with no fields.
    [[nodiscard]] bool is_tag() const {
        return kind() == TypeKind::structure && facts_->field_count == 0;
    }
    /// Whether the type contains itself, or contains a type that does. If so, a walk through
    /// `fields` and `element` never ends, unless it follows a value.
    [[nodiscard]] bool is_recursive() const { return facts_->recursive; }
    /// The depth of nesting, which is 1 for a number and one more for each level around it. A
    /// recursive type's reference to itself counts as 1.
    [[nodiscard]] std::size_t depth() const;

    /// Validates the description. It refuses repeated or unprintable names, enum values that do not
    /// fit their width, and types that exceed this class's limits.
    Result<void>(check)() const;

    friend bool operator==(const Type& a, const Type& b);

  private:
    friend struct detail::TypeAccess;
    struct Node;
    /// The facts that are read for every value, kept here so that reading them is inline.
    struct Facts {
        const Node* node = nullptr;
        const Field* fields = nullptr;
        std::size_t field_count = 0;
        const Type* element = nullptr;
        std::size_t size = 0;
        std::size_t row_size = 0;
        TypeKind kind = TypeKind::structure;
        bool flat = true;
        bool entities = false;
        bool recursive = false;
    };
    explicit Type(Node node);
    [[noreturn]] void refuse_element() const;

    /// The parts of a recursive type share one owner, so they point to one another without owning.
    /// A copy always owns.
    std::shared_ptr<const Facts> facts_;
};

/// A field of a struct `Type`, or an alternative of a variant.
struct Field {
    std::string name;
    Type type;
    /// The field's names in older saves. They are not part of the saved description.
    std::vector<std::string> was{};
    friend bool operator==(const Field& a, const Field& b) {
        return a.name == b.name && a.type == b.type;
    }
};

inline std::span<const Field> Type::fields() const { return {facts_->fields, facts_->field_count}; }

/// Formats a type in a short readable form, such as `{x: f32, tags: list<string>}`. A recursive
/// type gets a number, as in `#1 {label: string, below: list<#1>}`.
[[nodiscard]] std::string to_string(const Type& type);

} // namespace stele
