#include <stele/type.hpp>

#include "base/support.hpp"
#include "base/text.hpp"
#include "schema/recursion.hpp"
#include "schema/type_node.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

namespace stele {

using detail::cat;
using detail::invalid;

namespace {

std::size_t scalar_size(TypeKind kind) {
    constexpr std::array<std::uint8_t, 13> sizes{1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 4, 8};
    return sizes.at(static_cast<std::size_t>(kind));
}

std::size_t capped(std::uint64_t amount, std::size_t limit) {
    return static_cast<std::size_t>(std::min<std::uint64_t>(amount, limit + 1));
}

template <class Item, class Key>
std::vector<std::uint32_t> index_by(const std::vector<Item>& items, Key Item::*key) {
    std::vector<std::uint32_t> order(items.size() > 16 ? items.size() : 0);
    std::iota(order.begin(), order.end(), 0U);
    std::ranges::stable_sort(order, {},
                             [&](std::uint32_t i) -> const Key& { return items[i].*key; });
    return order;
}

template <class Item, class Key, class Wanted>
const Item* find_by(const std::vector<Item>& items, Key Item::*key,
                    std::span<const std::uint32_t> index, Wanted wanted) {
    if (index.empty() || items.empty()) {
        const auto found = std::ranges::find(items, wanted, key);
        return found == items.end() ? nullptr : &*found;
    }
    const auto found = std::ranges::partition_point(
        index, [&](std::uint32_t i) { return items[i].*key < wanted; });
    return found == index.end() || items[*found].*key != wanted ? nullptr : &items[*found];
}

template <class Named>
Result<void> check_names(std::span<const Named> items, std::string_view what,
                         std::span<const std::string> removed = {}) {
    std::set<std::string_view> seen;
    for (const Named& item : items) {
        if (!detail::is_valid_name(item.name)) {
            return invalid("the ", what, " name ", detail::quote(item.name),
                           " is empty or not printable");
        }
        if (!seen.insert(item.name).second) {
            return invalid("the ", what, " ", detail::quote(item.name), " is listed twice");
        }
    }
    for (const Named& item : items) {
        for (const std::string& old : item.was) {
            if (seen.insert(old).second) continue;
            return invalid("the ", what, " ", detail::quote(item.name), " was ", detail::quote(old),
                           ", but that name is taken; move the value in a migration instead");
        }
    }
    for (const std::string& old : removed) {
        if (!seen.contains(old)) continue;
        return invalid("the ", what, " ", detail::quote(old),
                       " is declared as removed, but that name is in use; choose another, or take "
                       "the old value in a migration instead");
    }
    return {};
}

/// Leaves out the inner types that are recursive.
Result<void> check_outside_recursion(const Type& type) {
    if (detail::node_of(type).leaves > Type::max_leaves) {
        return Error(ErrorCode::limit, cat("a value would hold more than ", Type::max_leaves,
                                           " numbers; use a list"));
    }
    if (type.kind() == TypeKind::array && type.size() == 0) {
        return invalid("an array needs a size of at least 1");
    }
    if (type.kind() == TypeKind::variant && (type.fields().empty() || type.fields().size() > 256)) {
        return invalid("a variant needs from 1 to 256 alternatives");
    }
    if (type.kind() == TypeKind::enumeration) {
        const TypeKind width = type.element().kind();
        if (!detail::is_integer(width)) return invalid("an enum's width must be an integer type");
        for (const Enumerator& named : type.enumerators()) {
            if (!detail::fits(detail::integer_value(named.value, width), width)) {
                return invalid("the enum value ", detail::quote(named.name), " does not fit ",
                               to_string(width));
            }
        }
        return check_names(type.enumerators(), "enum value");
    }
    STELE_TRY(check_names(type.fields(), "field", type.removed_fields()));
    for (const Field& field : type.fields()) {
        if (field.type.is_recursive()) continue;
        if (auto checked = field.type.check(); !checked) return checked.error().within(field.name);
    }
    const std::optional<Type>& element = detail::node_of(type).element;
    return element && !element->is_recursive() ? element->check() : Result<void>{};
}

} // namespace

void Type::Node::derive() {
    constexpr std::size_t max_row = max_leaves * 16;
    open = label != 0 || reference != 0;
    detail::each_inner(*this, [&](const Type& type) {
        const Node& inner = detail::node_of(type);
        flat = flat && inner.flat;
        entities = entities || inner.entities;
        recursive = recursive || inner.recursive;
        open = open || inner.open;
    });
    const bool overlaid = kind == TypeKind::variant;
    std::size_t field_bytes = 0;
    for (const Field& field : fields) {
        const Node& inner = detail::node_of(field.type);
        field_bytes = overlaid ? std::max(field_bytes, inner.row_size)
                               : capped(field_bytes + inner.row_size, max_row);
        leaves = capped(leaves + inner.leaves, max_leaves);
        row_parts = capped(row_parts + inner.row_parts, max_leaves);
        depth = std::max(depth, inner.depth + 1);
    }
    const Node* held = element ? &detail::node_of(*element) : nullptr;

    bool counted = false;
    if (held == nullptr && detail::is_scalar(kind)) {
        row_size = scalar_size(kind);
        entities = kind == TypeKind::entity;
    } else if (held == nullptr) {
        row_size = overlaid ? field_bytes + 1 : std::max<std::size_t>(field_bytes, 1);
    } else if (kind == TypeKind::enumeration) {
        row_size = held->row_size;
    } else if (kind == TypeKind::optional && !recursive) {
        row_size = held->row_size + 1;
        leaves = held->leaves;
    } else if (kind == TypeKind::array) {
        const std::uint64_t count = capped(size, max_leaves);
        leaves = capped(count * held->leaves, max_leaves);
        row_size = capped(count * held->row_size, max_row);
        counted = row_size > detail::large_value_bytes;
    } else {
        counted = true;
    }
    if (held != nullptr && (!recursive || kind == TypeKind::array)) {
        depth = held->depth + 1;
        row_parts = counted ? 1 : held->row_parts + 1;
    }
    if (counted) {
        row_size = sizeof(std::uint32_t);
        flat = false;
    }
    by_name =
        fields.empty() ? index_by(enumerators, &Enumerator::name) : index_by(fields, &Field::name);
    by_value = index_by(enumerators, &Enumerator::value);
    facts = {this,     fields.data(), fields.size(), element ? &*element : nullptr,
             size,     row_size,      kind,          flat,
             entities, recursive};
}

Type::Type(Node node) {
    const auto kept = std::make_shared<Node>(std::move(node));
    kept->derive();
    facts_ = {kept, &kept->facts};
}

Type detail::TypeAccess::make(Node node) { return Type(std::move(node)); }

Type::Type(const Type& other) : facts_(other.facts_) {
    if (facts_ != nullptr && facts_.use_count() == 0) {
        facts_ = {facts_->node->owner.lock(), facts_.get()};
    }
}

Type& Type::operator=(const Type& other) { return *this = Type(other); }

Type::Type() : Type(Node{}) {}

Type::Type(TypeKind scalar)
    : Type(Node{.kind = scalar,
                .element = scalar == TypeKind::string ? std::optional<Type>(TypeKind::u8)
                                                      : std::nullopt}) {
    if (!detail::is_scalar(scalar)) {
        detail::misuse(cat("a ", to_string(scalar), " is made by its own function of Type"));
    }
}

Type Type::enumeration(const std::vector<std::string>& names) {
    std::vector<Enumerator> enumerators;
    enumerators.reserve(names.size());
    for (const std::string& name : names) {
        enumerators.push_back({name, static_cast<std::int64_t>(enumerators.size())});
    }
    const TypeKind width = names.size() <= 0x100     ? TypeKind::u8
                           : names.size() <= 0x10000 ? TypeKind::u16
                                                     : TypeKind::u32;
    return enumeration(width, std::move(enumerators));
}

Type Type::enumeration(TypeKind width, std::vector<Enumerator> enumerators) {
    return Type(Node{.kind = TypeKind::enumeration,
                     .element = Type(width),
                     .enumerators = std::move(enumerators)});
}

Type Type::list(Type element) {
    return Type(Node{.kind = TypeKind::list, .element = std::move(element)});
}

Type Type::set(Type element) {
    return Type(Node{.kind = TypeKind::set, .element = std::move(element)});
}

Type Type::array(Type element, std::size_t size) {
    return Type(Node{.kind = TypeKind::array, .element = std::move(element), .size = size});
}

Type Type::optional(Type element) {
    return Type(Node{.kind = TypeKind::optional, .element = std::move(element)});
}

Type Type::structure(std::vector<Field> fields, std::vector<std::string> removed) {
    return Type(Node{.fields = std::move(fields), .removed = std::move(removed)});
}

Type Type::variant(std::vector<Field> alternatives) {
    return Type(Node{.kind = TypeKind::variant, .fields = std::move(alternatives)});
}

Type Type::map(Type key, Type value) {
    return Type(Node{.kind = TypeKind::map,
                     .element = structure({{"key", std::move(key)}, {"value", std::move(value)}})});
}

std::span<const Enumerator> Type::enumerators() const { return facts_->node->enumerators; }
std::span<const std::string> Type::removed_fields() const { return facts_->node->removed; }
std::size_t Type::depth() const { return detail::outline_of(*this).facts_->node->depth; }

const Field* Type::field(std::string_view name) const {
    return find_by(facts_->node->fields, &Field::name, facts_->node->by_name, name);
}

const Enumerator* Type::enumerator(std::string_view name) const {
    return find_by(facts_->node->enumerators, &Enumerator::name, facts_->node->by_name, name);
}

const Enumerator* Type::enumerator_of(std::int64_t value) const {
    return find_by(facts_->node->enumerators, &Enumerator::value, facts_->node->by_value, value);
}

void Type::refuse_element() const {
    detail::misuse(cat("the type ", to_string(*this), " has no element type"));
}

Result<void> Type::check() const {
    if (depth() > max_depth) return detail::types_too_deep();
    if (facts_->node->open) return invalid("a type uses self outside its Type::recursive");
    if (!is_recursive()) return check_outside_recursion(*this);
    for (const Type* part : detail::recursive_parts(*this)) {
        STELE_TRY(check_outside_recursion(*part));
    }
    return {};
}

bool detail::same_outside_recursion(const Type& a, const Type& b) {
    const auto same = [](const Type& one, const Type& other) {
        return (one.is_recursive() && other.is_recursive()) || one == other;
    };
    const auto same_field = [&](const Field& one, const Field& other) {
        return one.name == other.name && same(one.type, other.type);
    };
    const TypeAccess::Node& x = node_of(a);
    const TypeAccess::Node& y = node_of(b);
    return x.kind == y.kind && x.size == y.size && x.label == y.label &&
           x.reference == y.reference && std::ranges::equal(x.fields, y.fields, same_field) &&
           (!x.element || !y.element || same(*x.element, *y.element)) &&
           x.enumerators == y.enumerators;
}

bool operator==(const Type& a, const Type& b) {
    if (a.facts_ == b.facts_) return true;
    if (a.is_recursive() != b.is_recursive()) return false;
    return a.is_recursive() ? detail::same_recursive_type(a, b)
                            : detail::same_outside_recursion(a, b);
}

Type detail::TypeAccess::as_duration(const Type& structure) {
    return Type(Type::Node{.fields = structure.facts_->node->fields, .duration = true});
}

Type detail::TypeAccess::flag_set(const Type& listed) {
    std::vector<Enumerator> bits = listed.facts_->node->enumerators;
    std::erase_if(bits, [](const Enumerator& named) {
        return !std::has_single_bit(static_cast<std::uint64_t>(named.value));
    });
    return Type::set(Type(Type::Node{.kind = TypeKind::enumeration,
                                     .element = listed.element(),
                                     .enumerators = std::move(bits),
                                     .listed_flags = listed}));
}

Type detail::TypeAccess::list(Type element, Multi multi) {
    return Type(Type::Node{.kind = TypeKind::list, .element = std::move(element), .multi = multi});
}

detail::Multi detail::multi_of(const Type& type) { return node_of(type).multi; }

bool detail::is_duration(const Type& type) { return TypeAccess::facts(type).node->duration; }

const Type* detail::listed_flags(const Type& element) {
    const std::optional<Type>& listed = TypeAccess::facts(element).node->listed_flags;
    return listed ? &*listed : nullptr;
}

bool detail::fits(const Value& number, TypeKind kind) {
    if (number.kind() == Value::Kind::big_integer) return kind == TypeKind::u64;
    const std::int64_t value = number.as_int();
    const std::size_t bits = scalar_size(kind) * 8;
    if (is_signed(kind)) return value >> (bits - 1) == 0 || value >> (bits - 1) == -1;
    return value >= 0 && (bits == 64 || value >> bits == 0);
}

Type detail::as_struct(const Type& type) {
    return type.kind() == TypeKind::structure ? type : Type::structure({{"value", type}});
}

} // namespace stele
