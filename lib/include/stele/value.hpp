/// @file
/// Dynamic values, for working with data that has no C++ type.
#pragma once

#include <stele/entity.hpp>

#include <concepts>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace stele {

class Value;

namespace detail {
class ValueOrigins;
struct Packing;

/// The elements of a list. If it has a `packing`, `items` is empty until they are asked for.
struct ListData {
    explicit ListData(std::vector<Value> plain);
    ListData(const ListData& other);
    ListData(ListData&& other) noexcept;
    ListData& operator=(ListData other) noexcept;
    ~ListData();

    mutable std::vector<Value> items;
    std::unique_ptr<Packing> packing;
};

/// A member of an object. It is a template only so that `Value` can hold a list of members while
/// `Value` is still incomplete.
template <class V> struct Named {
    std::string name;
    V value;
};
} // namespace detail

/// A value of any `Type`, held without its C++ type. Its shape is that of the JSON format:
///
/// - A struct is an object.
/// - A map is a list of `[key, value]` lists.
/// - A variant is an object with one member.
/// - An optional is null or its value. If that value could itself be null, it is `[value]`.
///
/// When you write a value into a world, null and missing members mean zero or empty.
///
/// Reading a value as the wrong kind throws `UsageError`.
class Value {
  public:
    enum class Kind : std::uint8_t {
        null,
        boolean,
        integer,
        /// An integer above the range of `std::int64_t`.
        big_integer,
        f32,
        f64,
        string,
        /// The name of an enum's value.
        name,
        entity,
        list,
        object,
    };
    /// One member of an object, with the fields `name` and `value`.
    using Member = detail::Named<Value>;

    Value() = default;
    Value(const Value&) = default;
    Value(Value&&) noexcept = default;
    /// `other` may be a part of this value, as in `value = value["hp"]`.
    Value& operator=(Value other) noexcept;
    ~Value() = default;

    template <std::integral T> Value(T number) {
        if constexpr (std::is_same_v<T, bool>) {
            data_ = number;
        } else if constexpr (std::is_same_v<T, char>) {
            // As a field of this type is, whatever its sign on the platform.
            data_ = std::int64_t{static_cast<unsigned char>(number)};
        } else if (std::is_unsigned_v<T> && static_cast<std::uint64_t>(number) > INT64_MAX) {
            data_ = static_cast<std::uint64_t>(number);
        } else {
            data_ = static_cast<std::int64_t>(number);
        }
    }
    Value(float number) : data_(number) {}
    Value(double number) : data_(number) {}
    Value(std::string text) : data_(std::move(text)) {}
    Value(std::string_view text) : data_(std::string(text)) {}
    Value(const char* text) : data_(std::string(text)) {}
    Value(Entity entity) : data_(entity) {}

    /// Makes an enum's value from its name.
    [[nodiscard]] static Value name(std::string enumerator);
    [[nodiscard]] static Value list(std::vector<Value> items);
    [[nodiscard]] static Value object(std::vector<Member> members);

    [[nodiscard]] Kind kind() const { return static_cast<Kind>(data_.index()); }
    [[nodiscard]] bool is_null() const { return kind() == Kind::null; }

    [[nodiscard]] bool as_bool() const;
    [[nodiscard]] std::int64_t as_int() const;
    [[nodiscard]] std::uint64_t as_uint() const;
    /// Converts any number to a `float`. An `f32` keeps its exact bits.
    [[nodiscard]] float as_float() const;
    /// Converts any number to a `double`. An `f64` keeps its exact bits.
    [[nodiscard]] double as_double() const;
    /// Returns the text of a string, or the name of an enum's value.
    [[nodiscard]] const std::string& as_string() const;
    /// Returns an entity. A null value gives the null handle.
    [[nodiscard]] Entity as_entity() const;

    /// Returns the length of a list, without unpacking it; see `item`.
    [[nodiscard]] std::size_t size() const;
    /// Returns a copy of one element of a list.
    ///
    /// A long list from a snapshot is stored packed, and `size` and `item` leave it packed.
    /// `items`, `edit_items` and `[index]` unpack it, which makes a `Value` for every element.
    [[nodiscard]] Value item(std::size_t index) const;

    [[nodiscard]] std::span<const Value> items() const;
    [[nodiscard]] std::span<const Member> members() const;
    /// Returns the member with this name. Returns null if there is none, or if this is not an
    /// object.
    [[nodiscard]] const Value* find(std::string_view member) const;
    /// Like the const `find`, but the member can be changed.
    [[nodiscard]] Value* find(std::string_view member);

    /// Returns an object's member. Throws `UsageError` if it is missing; use `set` to add a member.
    const Value& operator[](std::string_view member) const;
    /// Returns a list's element. Throws `UsageError` if the index is past the end.
    const Value& operator[](std::size_t index) const;
    Value& operator[](std::string_view member);
    Value& operator[](std::size_t index);

    /// Adds or overwrites a member. A null value first becomes an empty object.
    Value& set(std::string_view member, Value value);
    /// Removes a member and returns its value, or a null value if there was no such member.
    Value take(std::string_view member);
    /// Returns the elements of a list, which you may change in any way.
    [[nodiscard]] std::vector<Value>& edit_items();
    /// Returns the members of an object, which you may change in any way.
    [[nodiscard]] std::vector<Member>& edit_members();

    /// Compares two values. Floats are equal if they have the same width and bits. An enum's name
    /// equals a string with the same text. The order of an object's members is ignored.
    friend bool operator==(const Value& a, const Value& b);

  private:
    friend class detail::ValueOrigins;
    friend struct detail::Packing;

    struct Name {
        std::string text;
    };
    template <class T> const T& expect(std::string_view what) const;

    std::variant<std::monostate, bool, std::int64_t, std::uint64_t, float, double, std::string,
                 Name, Entity, detail::ListData, std::vector<Member>>
        data_;
    /// Not zero if a load passed the value to a migration. It then identifies the type that the
    /// value was saved as.
    std::uint32_t origin_ = 0;
};

/// Formats a value as one readable line, such as `{x: 4, kind: sword}`. The text is safe to print
/// on a terminal.
[[nodiscard]] std::string to_string(const Value& value);
/// Writes a value as one line of JSON.
[[nodiscard]] std::string to_json(const Value& value);

} // namespace stele
