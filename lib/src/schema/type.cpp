#include <stele/type.hpp>

#include "base/support.hpp"
#include "base/text.hpp"
#include "schema/layout.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

namespace stele {

using detail::cat;
using detail::invalid;

struct Type::Node {
    TypeKind kind = TypeKind::structure;
    std::vector<Field> fields{};
    std::optional<Type> element{};
    std::size_t size = 0;
    std::vector<Enumerator> enumerators{};
    std::vector<std::string> removed{};
    bool duration = false;
    std::optional<Type> listed_flags{};

    // Derived from the above. Sizes stop growing just past their limit, so they cannot overflow.
    std::size_t row_size = 0;
    std::size_t leaves = 1;
    std::size_t depth = 1;
    bool flat = true;
    bool entities = false;
    /// The positions of the fields or enumerators, sorted. Empty when there are few.
    std::vector<std::uint32_t> by_name{};
    std::vector<std::uint32_t> by_value{};
    Facts facts{};
};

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

} // namespace

Type::Type(Node node) {
    constexpr std::size_t max_row = max_leaves * 16;
    const auto absorb = [&](const Node& inner) {
        node.depth = std::max(node.depth, inner.depth + 1);
        node.flat = node.flat && inner.flat;
        node.entities = node.entities || inner.entities;
    };
    const bool overlaid = node.kind == TypeKind::variant;
    std::size_t field_bytes = 0;
    for (const Field& field : node.fields) {
        const Node& inner = *field.type.facts_->node;
        absorb(inner);
        field_bytes = overlaid ? std::max(field_bytes, inner.row_size)
                               : capped(field_bytes + inner.row_size, max_row);
        node.leaves = capped(node.leaves + inner.leaves, max_leaves);
    }
    const Node* element = node.element ? node.element->facts_->node : nullptr;
    if (element != nullptr) absorb(*element);

    bool counted = false;
    if (element == nullptr && detail::is_scalar(node.kind)) {
        node.row_size = scalar_size(node.kind);
        node.entities = node.kind == TypeKind::entity;
    } else if (element == nullptr) {
        node.row_size = overlaid ? field_bytes + 1 : std::max<std::size_t>(field_bytes, 1);
    } else if (node.kind == TypeKind::enumeration) {
        node.row_size = element->row_size;
    } else if (node.kind == TypeKind::optional) {
        node.row_size = element->row_size + 1;
        node.leaves = element->leaves;
    } else if (node.kind == TypeKind::array) {
        const std::uint64_t size = capped(node.size, max_leaves);
        node.leaves = capped(size * element->leaves, max_leaves);
        node.row_size = capped(size * element->row_size, max_row);
        counted = node.row_size > detail::large_value_bytes;
    } else {
        counted = true;
    }
    if (counted) {
        node.row_size = sizeof(std::uint32_t);
        node.flat = false;
    }
    node.by_name = node.fields.empty() ? index_by(node.enumerators, &Enumerator::name)
                                       : index_by(node.fields, &Field::name);
    node.by_value = index_by(node.enumerators, &Enumerator::value);
    const auto kept = std::make_shared<Node>(std::move(node));
    kept->facts = {kept.get(),          kept->fields.data(),
                   kept->fields.size(), kept->element ? &*kept->element : nullptr,
                   kept->size,          kept->row_size,
                   kept->kind,          kept->flat,
                   kept->entities};
    facts_ = {kept, &kept->facts};
}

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
std::size_t Type::depth() const { return facts_->node->depth; }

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
    if (facts_->node->depth > max_depth) {
        return Error(ErrorCode::limit, cat("types nest more than ", max_depth, " deep"));
    }
    if (facts_->node->leaves > max_leaves) {
        return Error(ErrorCode::limit,
                     cat("a value would hold more than ", max_leaves, " numbers; use a list"));
    }
    if (kind() == TypeKind::array && size() == 0) {
        return invalid("an array needs a size of at least 1");
    }
    if (kind() == TypeKind::variant && (fields().empty() || fields().size() > 256)) {
        return invalid("a variant needs from 1 to 256 alternatives");
    }
    if (kind() == TypeKind::enumeration) {
        const TypeKind width = element().kind();
        if (!detail::is_integer(width)) return invalid("an enum's width must be an integer type");
        for (const Enumerator& named : enumerators()) {
            if (!detail::fits(detail::integer_value(named.value, width), width)) {
                return invalid("the enum value ", detail::quote(named.name), " does not fit ",
                               to_string(width));
            }
        }
        return check_names(enumerators(), "enum value");
    }
    STELE_TRY(check_names(fields(), "field", removed_fields()));
    for (const Field& field : fields()) {
        if (auto checked = field.type.check(); !checked) return checked.error().within(field.name);
    }
    return facts_->node->element ? element().check() : Result<void>{};
}

bool operator==(const Type& a, const Type& b) {
    const Type::Node& x = *a.facts_->node;
    const Type::Node& y = *b.facts_->node;
    return &x == &y || (x.kind == y.kind && x.size == y.size && x.fields == y.fields &&
                        x.element == y.element && x.enumerators == y.enumerators);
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
