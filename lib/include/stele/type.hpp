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

/// The numbers are part of the file format.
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

/// The kind's name in JSON, such as `f32` or `struct`.
[[nodiscard]] std::string_view to_string(TypeKind kind);

struct Field;

struct Enumerator {
    std::string name;
    /// In an enum of width `u64`, the value's bits.
    std::int64_t value = 0;
    /// See `Field::was`.
    std::vector<std::string> was{};
    friend bool operator==(const Enumerator& a, const Enumerator& b) {
        return a.name == b.name && a.value == b.value;
    }
};

/// The description of a value, with no C++ type behind it. Immutable and cheap to copy.
class Type {
  public:
    /// How deep descriptions can nest, whatever the `Limits`.
    static constexpr std::size_t max_depth = 64;
    /// How deep a value of a recursive type can nest, whatever the `Limits`.
    static constexpr std::size_t max_value_depth = 4 * max_depth;
    /// How many numbers, strings and lists one value may hold outside lists: a 4096 x 4096 array
    /// fits twice.
    static constexpr std::size_t max_leaves = std::size_t{1} << 25;

    /// A struct with no fields: the type of a tag.
    Type();
    /// A bool, number, string or entity.
    Type(TypeKind scalar);
    Type(const Type& other);
    Type(Type&& other) noexcept = default;
    Type& operator=(const Type& other);
    Type& operator=(Type&& other) noexcept = default;
    ~Type() = default;

    /// Names numbered from 0, in the narrowest unsigned width that holds them.
    [[nodiscard]] static Type enumeration(const std::vector<std::string>& names);
    [[nodiscard]] static Type enumeration(TypeKind width, std::vector<Enumerator> enumerators);
    [[nodiscard]] static Type list(Type element);
    /// A list whose elements are distinct and ascending.
    [[nodiscard]] static Type set(Type element);
    [[nodiscard]] static Type array(Type element, std::size_t size);
    [[nodiscard]] static Type optional(Type element);
    /// A load may drop the fields of older saves that are named in `removed`.
    [[nodiscard]] static Type structure(std::vector<Field> fields,
                                        std::vector<std::string> removed = {});
    [[nodiscard]] static Type variant(std::vector<Field> alternatives);
    [[nodiscard]] static Type map(Type key, Type value);
    /// A type that holds itself, inside a list, set, map or optional. `define` returns it, and
    /// writes `self` in those places. Calls can nest, for types that hold one another.
    [[nodiscard]] static Type recursive(detail::FunctionRef<Type(const Type& self)> define);

    [[nodiscard]] TypeKind kind() const { return facts_->kind; }
    /// Of a struct, or the alternatives of a variant.
    [[nodiscard]] std::span<const Field> fields() const;
    /// Null when there is no such field.
    [[nodiscard]] const Field* field(std::string_view name) const;
    /// Of a struct. Like `Field::was`, they are no part of the description.
    [[nodiscard]] std::span<const std::string> removed_fields() const;
    /// Null when the enum has no such name.
    [[nodiscard]] const Enumerator* enumerator(std::string_view name) const;
    /// The first with this value; null when it has no name.
    [[nodiscard]] const Enumerator* enumerator_of(std::int64_t value) const;
    /// Of a list, set, array or optional. For a map, a struct of `key` and `value`; for a string,
    /// `u8`; for an enum, its width.
    [[nodiscard]] const Type& element() const {
        if (facts_->element == nullptr) refuse_element();
        return *facts_->element;
    }
    /// Of an array.
    [[nodiscard]] std::size_t size() const { return facts_->size; }
    [[nodiscard]] std::span<const Enumerator> enumerators() const;

    /// Whether this is a struct with no fields.
    [[nodiscard]] bool is_tag() const {
        return kind() == TypeKind::structure && facts_->field_count == 0;
    }
    /// Whether it holds itself, or holds a type that does. A walk through its `fields` and
    /// `element` then has no end, unless it follows a value.
    [[nodiscard]] bool is_recursive() const { return facts_->recursive; }
    /// 1 for a number, and one more for each level around it. Where a recursive type comes up
    /// again, it counts as a number does.
    [[nodiscard]] std::size_t depth() const;

    /// Refuses repeated or unprintable names, enum values that do not fit, and the limits above.
    Result<void>(check)() const;

    friend bool operator==(const Type& a, const Type& b);

  private:
    friend struct detail::TypeAccess;
    struct Node;
    /// What is asked for each value, so that asking is no call.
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

struct Field {
    std::string name;
    Type type;
    /// The names that it has in older saves. They are no part of the description.
    std::vector<std::string> was{};
    friend bool operator==(const Field& a, const Field& b) {
        return a.name == b.name && a.type == b.type;
    }
};

inline std::span<const Field> Type::fields() const { return {facts_->fields, facts_->field_count}; }

/// A short readable form, such as `{x: f32, tags: list<string>}`. A type that holds itself gets a
/// number: `#1 {label: string, below: list<#1>}`.
[[nodiscard]] std::string to_string(const Type& type);

} // namespace stele
