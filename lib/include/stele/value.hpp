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

/// A template only so that `Value` can hold a list of them before it is complete.
template <class V> struct Named {
    std::string name;
    V value;
};
} // namespace detail

/// A value of any `Type`, held without its C++ type. It has the shape of the JSON form: a struct is
/// an object, a map is a list of `[key, value]`, a variant is an object with one member, and an
/// optional is null or its value (`[value]` where that could itself be null). Where a value is
/// written, null and missing members stand for zero or empty.
///
/// Reading a value as what it is not is a `UsageError`.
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
    using Member = detail::Named<Value>;

    Value() = default;
    Value(const Value&) = default;
    Value(Value&&) noexcept = default;
    /// `other` can be a part of this value, as in `value = value["hp"]`.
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

    [[nodiscard]] static Value name(std::string enumerator);
    [[nodiscard]] static Value list(std::vector<Value> items);
    [[nodiscard]] static Value object(std::vector<Member> members);

    [[nodiscard]] Kind kind() const { return static_cast<Kind>(data_.index()); }
    [[nodiscard]] bool is_null() const { return kind() == Kind::null; }

    [[nodiscard]] bool as_bool() const;
    [[nodiscard]] std::int64_t as_int() const;
    [[nodiscard]] std::uint64_t as_uint() const;
    /// Of any number. A value of the same width keeps its bits.
    [[nodiscard]] float as_float() const;
    [[nodiscard]] double as_double() const;
    /// Of a string or a name.
    [[nodiscard]] const std::string& as_string() const;
    [[nodiscard]] Entity as_entity() const;

    /// The length of a list, and a copy of one element. A long list from a snapshot is packed, and
    /// these leave it so. `items`, `edit_items` and `[index]` make a `Value` of every element.
    [[nodiscard]] std::size_t size() const;
    [[nodiscard]] Value item(std::size_t index) const;

    [[nodiscard]] std::span<const Value> items() const;
    [[nodiscard]] std::span<const Member> members() const;
    /// Null when this is not an object with such a member.
    [[nodiscard]] const Value* find(std::string_view member) const;
    [[nodiscard]] Value* find(std::string_view member);

    const Value& operator[](std::string_view member) const;
    const Value& operator[](std::size_t index) const;
    Value& operator[](std::string_view member);
    Value& operator[](std::size_t index);

    /// Adds or overwrites a member. Null becomes an object.
    Value& set(std::string_view member, Value value);
    /// Removes a member, and returns what it held: null if there was none.
    Value take(std::string_view member);
    /// The elements of a list or the members of an object, to change in any way.
    [[nodiscard]] std::vector<Value>& edit_items();
    [[nodiscard]] std::vector<Member>& edit_members();

    /// Floats are equal when their widths and bits are. A name equals the same string, and the
    /// order of members means nothing.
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
    /// Not zero if a load has given it to a migration: the key to the type that it was saved as.
    std::uint32_t origin_ = 0;
};

/// One readable line that is safe on a terminal, such as `{x: 4, kind: sword}`.
[[nodiscard]] std::string to_string(const Value& value);
/// One line of JSON.
[[nodiscard]] std::string to_json(const Value& value);

} // namespace stele
