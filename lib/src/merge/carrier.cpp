#include "merge/carrier.hpp"

#include "codec/json_read.hpp"
#include "types/field_path.hpp"
#include "types/layout.hpp"

#include <utility>

namespace stele::detail {

Result<void> Carrier::add(const Change& leaf) {
    const auto steps = split_path(leaf.field);
    if (!steps || leaf.field.empty()) {
        return invalid(place(), ": ", quote(leaf.field),
                       " is not a path such as pos.x or cells[3]");
    }
    std::size_t at = 1;
    for (const std::string& step : *steps) {
        if (nodes_[at].change != nullptr) break;
        at = nodes_[at].under.try_emplace(step, nodes_.size()).first->second;
        if (at == nodes_.size()) nodes_.emplace_back();
    }
    if (nodes_[at].change != nullptr || !nodes_[at].under.empty()) {
        return invalid(place(), ": the diff changes ", printable(leaf.field), " twice");
    }
    nodes_[at].change = &leaf;
    return {};
}

Result<Value> Carrier::carry(const Type& from, const Type& to, Value value) {
    STELE_TRY(whole(from, to, value, nodes_[1]));
    return value;
}

Result<void> Carrier::expect(const Type& type, const Value& value, const Change& change) const {
    const auto is = [&](const Value& given) {
        const Result<Value> read = typed(type, given, name_);
        return read && same_as(type, *read, value);
    };
    if (!change.before || is(*change.before)) return {};
    return mismatch(place(), " is ", abbreviate(value), ", but the diff expects ",
                    abbreviate(*change.before),
                    change.after && is(*change.after) ? "; has it been applied already?" : "");
}

std::string Carrier::place() const {
    return cat(name_, printable(path_), owner_ ? cat(" of ", owner_) : "");
}

Error Carrier::lacks(std::string_view step) const {
    return mismatch(place(), " has no ", printable(step.substr(step[0] == '.' ? 1 : 0)),
                    ", which the diff changes");
}

const Carrier::Node& Carrier::take(Node& node, std::string_view step) const {
    const auto found = node.under.find(step);
    return nodes_[found == node.under.end() ? 0 : node.under.extract(found).mapped()];
}

Result<void> Carrier::part(const Type& from, const Type& to, Value& value, const std::string& step,
                           const Node& node) {
    path_ += step;
    STELE_TRY(whole(from, to, value, node));
    path_.resize(path_.size() - step.size());
    return {};
}

Result<Value> Carrier::added(const Type& type, const std::string& step, const Node& node) {
    if (&node == nodes_.data()) return Value();
    if (node.change == nullptr || node.change->before || !node.change->after) return lacks(step);
    return typed(type, *node.change->after, name_ + printable(path_ + step), owner_);
}

Result<void> Carrier::removed(const Type& type, const Value& value, const std::string& step,
                              const Node& node) {
    if (&node == nodes_.data()) {
        if (!same_as(type, value, {})) losses_.push_back({path_ + step, value, true});
        return {};
    }
    if (node.change == nullptr || node.change->after) return lacks(step);
    path_ += step;
    STELE_TRY(expect(type, value, *node.change));
    path_.resize(path_.size() - step.size());
    return {};
}

Result<void> Carrier::whole(const Type& from, const Type& to, Value& value, const Node& node) {
    if (node.change != nullptr) {
        STELE_TRY(expect(from, value, *node.change));
        if (!node.change->before || !node.change->after) {
            return invalid(place(), ": the diff needs both its old and its new value");
        }
        Result<Value> given = typed(to, *node.change->after, name_ + printable(path_), owner_);
        STELE_TRY(given);
        value = std::move(*given);
        return {};
    }
    if (node.under.empty() && from == to) return {};
    Node left = node;
    const Result<bool> taken_apart = parts(from, to, value, left);
    STELE_TRY(taken_apart);
    if (!left.under.empty()) return lacks(left.under.begin()->first);
    // Parts that fit can still be too many for an array, or the same in a set.
    if ((!*taken_apart || to.kind() != TypeKind::structure) && !same_as(to, value, value)) {
        losses_.push_back({path_, std::exchange(value, {})});
    }
    return {};
}

Result<bool> Carrier::parts(const Type& from, const Type& to, Value& value, Node& node) {
    if (is_sequence(from) && is_sequence(to)) {
        for (std::size_t i = 0; i < value.items().size(); ++i) {
            const std::string step = cat("[", i, "]");
            STELE_TRY(part(from.element(), to.element(), value[i], step, take(node, step)));
        }
        return true;
    }
    if (from.kind() != to.kind() || value.is_null()) return false;
    switch (to.kind()) {
    case TypeKind::structure: STELE_TRY(structure(from, to, value, node)); return true;
    case TypeKind::map: STELE_TRY(map(from, to, value, node)); return true;
    case TypeKind::optional: {
        Value held = can_be_null(from.element()) ? value[0] : value;
        Result<bool> taken_apart = parts(from.element(), to.element(), held, node);
        if (!taken_apart.has_value() || !*taken_apart) return taken_apart;
        value = can_be_null(to.element()) ? Value::list({std::move(held)}) : std::move(held);
        return true;
    }
    case TypeKind::variant: {
        auto& [name, held] = value.edit_members()[0];
        if (to.field(name) == nullptr) return false;
        const std::string step = field_step(name);
        STELE_TRY(part(from.field(name)->type, to.field(name)->type, held, step, take(node, step)));
        return true;
    }
    default: return false;
    }
}

Result<void> Carrier::structure(const Type& from, const Type& to, Value& value, Node& node) {
    std::vector<Value::Member> members;
    for (auto& [name, held] : value.edit_members()) {
        const std::string step = field_step(name);
        if (const Field* field = to.field(name)) {
            STELE_TRY(part(from.field(name)->type, field->type, held, step, take(node, step)));
            members.push_back({name, std::move(held)});
        } else {
            STELE_TRY(removed(from.field(name)->type, held, step, take(node, step)));
        }
    }
    for (const Field& field : to.fields()) {
        if (from.field(field.name) != nullptr) continue;
        const std::string step = field_step(field.name);
        Result<Value> given = added(field.type, step, take(node, step));
        STELE_TRY(given);
        members.push_back({field.name, std::move(*given)});
    }
    value = Value::object(std::move(members));
    return {};
}

Result<void> Carrier::map(const Type& from, const Type& to, Value& value, Node& node) {
    const Type& old_type = from.element().fields()[1].type;
    const Type& type = to.element().fields()[1].type;
    const auto key_in = [&](const std::string& step) {
        return parse_value(std::string_view(step).substr(1, step.size() - 2), key_of(to),
                           cat("a key in ", name_, printable(path_)), owner_);
    };
    std::vector<Value> entries;
    for (Value& entry : value.edit_items()) {
        const std::string step = cat("[", to_json(entry[0]), "]");
        const Node& changes = take(node, step);
        if (changes.change != nullptr && !changes.change->after) {
            STELE_TRY(removed(old_type, entry[1], step, changes));
            continue;
        }
        if (changes.change != nullptr && !changes.change->before) {
            return mismatch(place(), " already has the key ", abbreviate(entry[0]));
        }
        Result<Value> key = key_of(from) == key_of(to) ? entry[0] : key_in(step);
        if (!key) {
            losses_.push_back({path_ + step, std::move(entry[1])});
            continue;
        }
        STELE_TRY(part(old_type, type, entry[1], step, changes));
        entries.push_back(Value::list({std::move(*key), std::move(entry[1])}));
    }
    for (const auto& [step, index] : std::exchange(node.under, {})) {
        if (step[0] != '[') return lacks(step);
        Result<Value> given = added(type, step, nodes_[index]);
        STELE_TRY(given);
        Result<Value> key = key_in(step);
        STELE_TRY(key);
        entries.push_back(Value::list({std::move(*key), std::move(*given)}));
    }
    value = Value::list(std::move(entries));
    return {};
}

} // namespace stele::detail
