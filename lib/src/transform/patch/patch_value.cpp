// The walk follows only the paths of the changes. At each step it patches the parts that they name,
// has the retyper convert the rest, and puts the two together.
#include "transform/patch/patch.hpp"

#include "format/json/read.hpp"
#include "schema/field_path.hpp"
#include "snapshot/pages/values.hpp"
#include "transform/retype/retyper.hpp"

#include <charconv>
#include <utility>

namespace stele::detail {
namespace {

std::string place_of(std::string_view name, Entity owner) {
    return cat(name, owner ? cat(" of ", owner) : "");
}

const Field* field_at(const Type& type, std::string_view step) {
    const auto found = std::ranges::find(type.fields(), step,
                                         [](const Field& field) { return field_step(field.name); });
    return found == type.fields().end() ? nullptr : &*found;
}

class ValuePatcher {
  public:
    ValuePatcher(Room& room, std::string_view name, Entity owner)
        : room_(room), path_(name), owner_(owner) {}

    Result<void> add(const Change& leaf) {
        const auto steps = split_path(leaf.field);
        if (!steps || leaf.field.empty()) {
            return invalid(place(), ": ", quote(leaf.field),
                           " is not a path such as pos.x or cells[3]");
        }
        std::size_t at = 0;
        for (const std::string& step : *steps) {
            if (nodes_[at].change != nullptr) break;
            at = nodes_[at].steps.try_emplace(step, nodes_.size()).first->second;
            if (at == nodes_.size()) nodes_.emplace_back();
        }
        if (nodes_[at].change != nullptr || !nodes_[at].steps.empty()) {
            return invalid(place(), ": the diff changes ", printable(leaf.field), " twice");
        }
        nodes_[at].change = &leaf;
        return {};
    }

    Result<void> patch(const Type& from, const Type& to, Value& value, std::size_t node = 0) {
        const Steps& steps = nodes_[node].steps;
        if (steps.empty()) return retype_rest(from, to, value, steps);
        STELE_TRY(parts(from, to, value, steps));
        // An array can have changed its length, and a set can hold an element twice now.
        Packed packed;
        if (to.kind() == TypeKind::structure || !pack_value(to, value, packed)) return {};
        return misfit({}, value);
    }

  private:
    /// Indices in `nodes_`, by step.
    using Steps = std::map<std::string, std::size_t>;
    /// Of the tree of paths. It has a change or further steps.
    struct Node {
        const Change* change = nullptr;
        Steps steps{};
    };

    [[nodiscard]] std::string place() const { return place_of(path_, owner_); }
    [[nodiscard]] Error lacks(std::string_view step) const {
        return mismatch(place(), " has no ", printable(step.substr(step[0] == '.' ? 1 : 0)),
                        ", which the diff changes");
    }
    [[nodiscard]] Error misfit(std::string_view below, const Value& value) const {
        return mismatch(place_of(path_ + printable(below), owner_), ": ", abbreviate(value),
                        " would not fit its type");
    }

    /// What `steps` lead to will be replaced, so it need not fit.
    Result<void> retype_rest(const Type& from, const Type& to, Value& value,
                             const Steps& steps) const {
        if (from != to) STELE_TRY(room_.take(to, value));
        for (const Loss& loss : Retyper::retype_lossy(from, to, value)) {
            const bool replaced =
                loss.path.starts_with('[') && steps.contains(split_path(loss.path)->front());
            if (!loss.dropped && !replaced) return misfit(loss.path, loss.value);
        }
        return {};
    }

    /// `from` is null for a part that comes, and `to` for one that goes.
    Result<void> part(const Type* from, const Type* to, Value& value, const std::string& step,
                      std::size_t node) {
        const Change* change = nodes_[node].change;
        if ((from == nullptr && (change == nullptr || change->before || !change->after)) ||
            (to == nullptr && (change == nullptr || change->after))) {
            return lacks(step);
        }
        const std::size_t length = path_.size();
        path_ += printable(step);
        STELE_TRY(change == nullptr ? patch(*from, *to, value, node)
                                    : replace(from, to, value, *change));
        path_.resize(length);
        return {};
    }

    Result<void> replace(const Type* from, const Type* to, Value& value, const Change& change) {
        if (from != nullptr) {
            STELE_TRY(check_before(*from, value, change, room_.limits(), path_, owner_));
        }
        if (to == nullptr) return {};
        if (from != nullptr && (!change.before || !change.after)) {
            return invalid(place(), ": the diff needs both its old and its new value");
        }
        STELE_LET(value, typed(*to, *change.after, room_, path_, owner_));
        return {};
    }

    Result<void> parts(const Type& from, const Type& to, Value& value, const Steps& steps) {
        if (value.is_null() || !have_common_parts(from, to)) return lacks(steps.begin()->first);
        if (is_sequence(to)) return elements(from, to, value, steps);
        if (to.kind() == TypeKind::map) return entries(from, to, value, steps);
        if (to.kind() != TypeKind::optional) return members(from, to, value, steps);
        return parts(from.element(), to.element(), can_be_null(to.element()) ? value[0] : value,
                     steps);
    }

    Result<void> members(const Type& from, const Type& to, Value& value, const Steps& steps) {
        std::vector<Value::Member> patched;
        for (const auto& [step, node] : steps) {
            const Field* old = field_at(from, step);
            const Field* field = field_at(to, step);
            Value* held = old == nullptr ? nullptr : value.find(old->name);
            if (to.kind() == TypeKind::variant && (held == nullptr || field == nullptr)) {
                return lacks(step);
            }
            Value own = held == nullptr ? Value() : std::exchange(*held, {});
            STELE_TRY(part(old == nullptr ? nullptr : &old->type,
                           field == nullptr ? nullptr : &field->type, own, step, node));
            if (field != nullptr) patched.push_back({field->name, std::move(own)});
        }
        STELE_TRY(retype_rest(from, to, value, steps));
        for (auto& [name, own] : patched) value[name] = std::move(own);
        return {};
    }

    Result<void> elements(const Type& from, const Type& to, Value& value, const Steps& steps) {
        std::map<std::size_t, Value> patched;
        const ListView items(value);
        for (const auto& [step, node] : steps) {
            std::size_t index = items.size();
            std::from_chars(step.data() + 1, step.data() + step.size(), index);
            if (index >= items.size() || step != cat("[", index, "]")) return lacks(step);
            patched[index] = items[index];
            STELE_TRY(part(&from.element(), &to.element(), patched[index], step, node));
        }
        // As a list, since only the patched elements can be judged as an array or a set.
        if (from.element() != to.element()) {
            STELE_TRY(retype_rest(from, Type::list(to.element()), value, steps));
        }
        value = with_items(to.element(), value, std::move(patched));
        return {};
    }

    Result<void> entries(const Type& from, const Type& to, Value& value, const Steps& steps) {
        std::map<std::string, Value> named;
        for (Value& entry : std::exchange(value.edit_items(), {})) {
            const std::string step = key_step(entry[0]);
            Value& kept = steps.contains(step) ? named[step] : value.edit_items().emplace_back();
            kept = std::move(entry);
        }
        STELE_TRY(retype_rest(from, to, value, steps));
        for (const auto& [step, node] : steps) {
            if (step[0] != '[') return lacks(step);
            const Change* change = nodes_[node].change;
            const bool had = named.contains(step);
            const bool goes = had && change != nullptr && !change->after;
            if (had && !goes && change != nullptr && !change->before) {
                return mismatch(place(), " already has the key ", abbreviate(named[step][0]));
            }
            Value own = had ? std::move(named[step][1]) : Value();
            const Result<Value> key = parse_value(step.substr(1, step.size() - 2), key_of(to),
                                                  "a key in " + path_, owner_);
            if (had && !goes && !key) return misfit(step, own);
            STELE_TRY(part(had ? &from.element().fields()[1].type : nullptr,
                           goes ? nullptr : &to.element().fields()[1].type, own, step, node));
            if (goes) continue;
            STELE_TRY(key);
            value.edit_items().push_back(Value::list({*key, std::move(own)}));
        }
        return {};
    }

    Room& room_;
    /// From the name of the type on.
    std::string path_;
    Entity owner_;
    std::vector<Node> nodes_{1};
};

} // namespace

Result<Value> typed(const Type& type, const Value& value, Room& room, std::string_view name,
                    Entity owner) {
    STELE_TRY(room.take(type, value));
    if (std::optional<Value> same = normal(type, value); same == value && !first_local(*same)) {
        return std::move(*same);
    }
    // Only the text says what the rest means: 7.038531e-26 is not the f32 nearest to its f64.
    STELE_LET(const Value read, parse_value(to_json(value), type, name, owner));
    Packed packed;
    if (const auto fault = pack_value(type, read, packed)) return fault->error(name, owner);
    return read_value(type, packed.cell(type));
}

Result<Value> patch_value(const Type& from, const Type& to, Value value,
                          std::span<const Change* const> leaves, Room& room, std::string_view name,
                          Entity owner) {
    ValuePatcher patcher(room, name, owner);
    for (const Change* leaf : leaves) STELE_TRY(patcher.add(*leaf));
    STELE_TRY(patcher.patch(from, to, value));
    return value;
}

Result<void> check_before(const Type& type, const Value& value, const Change& change,
                          const Limits& limits, std::string_view name, Entity owner) {
    const auto is = [&](const Value& given) {
        if (value == given) return true;
        Room room(limits);
        const Result<Value> read = typed(type, given, room, name);
        return read && *read == value;
    };
    if (!change.before || is(*change.before)) return {};
    return mismatch(place_of(name, owner), " is ", abbreviate(value), ", but the diff expects ",
                    abbreviate(*change.before),
                    change.after && is(*change.after) ? "; has it been applied already?" : "");
}

} // namespace stele::detail
