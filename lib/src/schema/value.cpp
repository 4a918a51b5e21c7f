#include <stele/value.hpp>

#include "base/float_modes.hpp"
#include "base/support.hpp"
#include "schema/layout.hpp"
#include "schema/list.hpp"
#include "schema/suggest.hpp"
#include "schema/value_origins.hpp"
#include "schema/value_text.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace stele {

using detail::cat;
using detail::ListData;
using detail::ListView;
using detail::Packing;
using detail::ValueOrigins;

namespace {

const Value* member_named(const Value& object, std::string_view name) {
    if (object.kind() != Value::Kind::object) return nullptr;
    const std::span<const Value::Member> members = object.members();
    const auto found = std::ranges::find(members, name, &Value::Member::name);
    return found == members.end() ? nullptr : &found->value;
}

/// In a migration, a member answers to its old names too.
const Value* member_known_as(const Value& object, std::string_view name) {
    if (const Value* found = member_named(object, name)) return found;
    const std::string_view renamed = ValueOrigins::new_name(object, name);
    return renamed.empty() ? nullptr : member_named(object, renamed);
}

bool has_old_name(const Value& named, std::string_view name) {
    const std::string_view renamed = ValueOrigins::new_name(named, name);
    return !renamed.empty() && renamed == named.as_string();
}

void require_element(const Value& list, std::size_t index) {
    if (index >= list.size()) {
        detail::misuse(cat("a list of ", list.size(), " has no element ", index));
    }
}

} // namespace

template <class T> const T& Value::expect(std::string_view what) const {
    const T* held = std::get_if<T>(&data_);
    if (held == nullptr) {
        detail::misuse(cat("the value ", detail::abbreviate(*this), " was read as ", what));
    }
    return *held;
}

Value& Value::operator=(Value other) noexcept {
    data_ = std::move(other.data_);
    origin_ = other.origin_;
    return *this;
}

Value Value::name(std::string enumerator) {
    Value value;
    value.data_ = Name{std::move(enumerator)};
    return value;
}

Value Value::list(std::vector<Value> items) {
    Value value;
    value.data_ = ListData(std::move(items));
    return value;
}

Value Value::object(std::vector<Member> members) {
    Value value;
    value.data_ = std::move(members);
    return value;
}

bool Value::as_bool() const { return expect<bool>("a bool"); }

std::int64_t Value::as_int() const { return expect<std::int64_t>("a signed integer"); }

std::uint64_t Value::as_uint() const {
    if (kind() == Kind::integer && as_int() >= 0) return static_cast<std::uint64_t>(as_int());
    return expect<std::uint64_t>("an unsigned integer");
}

float Value::as_float() const {
    if (kind() == Kind::f32) return std::get<float>(data_);
    const detail::StandardFloatModes modes;
    // Volatile, so that the compiler cannot convert after the modes are restored.
    const volatile auto nearest = static_cast<float>(as_double());
    return nearest;
}

double Value::as_double() const {
    switch (kind()) {
    case Kind::integer: return static_cast<double>(as_int());
    case Kind::big_integer: return static_cast<double>(as_uint());
    case Kind::f32: return detail::exact_double(std::get<float>(data_));
    default: return expect<double>("a number");
    }
}

const std::string& Value::as_string() const {
    return kind() == Kind::name ? std::get<Name>(data_).text : expect<std::string>("a string");
}

Entity Value::as_entity() const { return is_null() ? Entity{} : expect<Entity>("an entity"); }

std::size_t Value::size() const {
    const Packing* packing = Packing::of(*this);
    return packing != nullptr ? packing->list->size() : items().size();
}

Value Value::item(std::size_t index) const {
    require_element(*this, index);
    Packing* packing = Packing::of(*this);
    if (packing == nullptr) return items()[index];
    const std::scoped_lock lock(packing->unpacking);
    if (!packing->reader) packing->reader = packing->list->reader();
    Value one = packing->reader(index);
    if (packing->mark) packing->mark(one);
    return one;
}

std::span<const Value> Value::items() const {
    const auto& list = expect<ListData>("a list");
    if (Packing* packing = Packing::of(*this)) {
        const std::scoped_lock lock(packing->unpacking);
        if (packing->unpacked) return list.items;
        list.items.clear();
        list.items.reserve(size());
        for (const Value& one : ListView(*this)) list.items.push_back(one);
        packing->unpacked = true;
    }
    return list.items;
}

std::span<const Value::Member> Value::members() const {
    return expect<std::vector<Member>>("an object");
}

const Value* Value::find(std::string_view member) const {
    if (kind() != Kind::object) return nullptr;
    const Value* found = member_known_as(*this, member);
    if (found == nullptr && ValueOrigins::new_name(*this, member).empty()) {
        ValueOrigins::require_known(*this, member);
    }
    return found;
}

Value* Value::find(std::string_view member) {
    return const_cast<Value*>(std::as_const(*this).find(member));
}

const Value& Value::operator[](std::string_view member) const {
    const Value* found = member_known_as(*this, member);
    if (found == nullptr) {
        detail::misuse(
            cat("the value ", detail::abbreviate(*this), " has no member ", detail::quote(member),
                kind() == Kind::object ? detail::suggest(member, members(), &Member::name) : ""));
    }
    return *found;
}

const Value& Value::operator[](std::size_t index) const {
    require_element(*this, index);
    return items()[index];
}

Value& Value::operator[](std::string_view member) {
    return const_cast<Value&>(std::as_const(*this)[member]);
}

Value& Value::operator[](std::size_t index) {
    return const_cast<Value&>(std::as_const(*this)[index]);
}

Value& Value::set(std::string_view member, Value value) {
    if (is_null()) *this = object({});
    if (member_known_as(*this, member) == nullptr) {
        const std::string_view renamed = ValueOrigins::new_name(*this, member);
        edit_members().push_back({std::string(renamed.empty() ? member : renamed), {}});
    }
    (*this)[member] = std::move(value);
    return *this;
}

Value Value::take(std::string_view member) {
    std::vector<Member>& all = edit_members();
    const auto found = std::ranges::find(all, member, &Member::name);
    if (found == all.end()) {
        // A migration that sets the new name and then takes the old one would lose the value.
        if (const std::string_view renamed = ValueOrigins::new_name(*this, member);
            !renamed.empty()) {
            detail::misuse(cat("the field ", detail::quote(member), " is called ",
                               detail::quote(renamed), " now; take it by that name"));
        }
        ValueOrigins::require_known(*this, member);
        return {};
    }
    Value taken = std::move(found->value);
    all.erase(found);
    return taken;
}

std::vector<Value>& Value::edit_items() {
    (void)items();
    return std::get<ListData>(data_).items;
}

std::vector<Value::Member>& Value::edit_members() {
    return const_cast<std::vector<Member>&>(expect<std::vector<Member>>("an object"));
}

bool operator==(const Value& a, const Value& b) {
    using Kind = Value::Kind;
    const auto kind = [](const Value& value) {
        return value.kind() == Kind::name ? Kind::string : value.kind();
    };
    if (kind(a) != kind(b)) return false;
    switch (kind(a)) {
    case Kind::null: return true;
    case Kind::boolean: return a.as_bool() == b.as_bool();
    case Kind::integer: return a.as_int() == b.as_int();
    case Kind::big_integer: return a.as_uint() == b.as_uint();
    case Kind::f32:
        return std::bit_cast<std::uint32_t>(a.as_float()) ==
               std::bit_cast<std::uint32_t>(b.as_float());
    case Kind::f64:
        return std::bit_cast<std::uint64_t>(a.as_double()) ==
               std::bit_cast<std::uint64_t>(b.as_double());
    case Kind::entity: return a.as_entity() == b.as_entity();
    case Kind::list: return ListView(a) == ListView(b);
    case Kind::object:
        return a.members().size() == b.members().size() &&
               std::ranges::all_of(a.members(), [&](const Value::Member& member) {
                   const Value* other = member_named(b, member.name);
                   return other != nullptr && *other == member.value;
               });
    default:
        return a.as_string() == b.as_string() || has_old_name(a, b.as_string()) ||
               has_old_name(b, a.as_string());
    }
}

Value detail::whole_number(const Value& number) {
    if (number.kind() == Value::Kind::integer || number.kind() == Value::Kind::big_integer) {
        return number;
    }
    const double real = number.as_double();
    // A game that flushes subnormal floats would take one for the whole number 0 below.
    if (std::abs(real) < 1 && !is_zero(real)) return {};
    if (std::trunc(real) != real || real < -0x1p63 || real >= 0x1p64) return {};
    return real < 0 ? Value(static_cast<std::int64_t>(real))
                    : Value(static_cast<std::uint64_t>(real));
}

Entity detail::first_local(const Value& value) {
    Entity first;
    each_handle(value, [&](Entity handle) {
        if (!first && handle.is_local()) first = handle;
    });
    return first;
}

} // namespace stele
