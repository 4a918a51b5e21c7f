#include "world/capture/transient_types.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

/// A payload is kept as bytes, so those must be nothing but the same numbers in the same places.
bool keeps_values(const LiveType& old, const LiveType& successor) {
    if (!successor.transient() || !old.described() || !successor.described() ||
        old.declared->type != successor.declared->type) {
        return false;
    }
    if (!old.is_relation()) return true;
    const Plan& plan = old.objects.plan();
    const RelationOptions& options = successor.declared->options;
    const bool same_bytes = old.layout() == successor.layout() && !plan.adapted &&
                            !plan.transient && plan.pool == nullptr;
    return old.declared->options == options &&
           (same_bytes || old.objects.size() + successor.objects.size() == 0);
}

/// Calls `visit(table, column)` for each table that has objects of the component.
template <class Visit> void each_column(const LiveType& type, const Visit& visit) {
    for (const auto& [id, column] : type.columns.entries()) {
        const LiveTable& table = aspect_of(type).table(id);
        if (type.objects.size() == 0 || table.size == 0) continue;
        visit(table, static_cast<const LiveColumn&>(*column));
    }
}

void* follow(std::span<void* (*const)(void*)> path, void* object) {
    for (const auto step : path) object = step(object);
    return object;
}

/// A base goes by the name of its type.
std::string_view member_name(const Member& member) {
    const char* name = member.name != nullptr ? member.name : member.binding().name;
    return name == nullptr ? "" : name;
}

} // namespace

Result<void> TransientTypes::prepare() {
    for (const std::unique_ptr<LiveType>& old : core_.types.inactive) {
        LiveType* successor = old->withdrawn ? nullptr : core_.types.successor(*old);
        const Role role = old->declared->role;
        if (successor == nullptr || role == Role::reader) continue;
        if (old->transient()) {
            if (!keeps_values(*old, *successor) || old->aspect != successor->aspect) continue;
            // Two types can become one.
            const auto has_it = [&](const auto& kept) { return kept.second == successor; };
            if (std::ranges::any_of(kept_, has_it)) continue;
            kept_.emplace(old.get(), successor);
            if (role == Role::component) STELE_TRY(convert_components(*old, *successor));
        }
        if (role != Role::relation) read_numbers(*old, *successor);
    }
    return {};
}

Result<void> TransientTypes::convert_components(const LiveType& old, const LiveType& successor) {
    Result<void> outcome;
    each_column(old, [&](const LiveTable& table, const LiveColumn& column) {
        const ObjectArray& made =
            objects_.try_emplace(&column, successor.objects, table.size).first->second;
        for (std::size_t row = 0; row < table.size && outcome; ++row) {
            if (const auto fault =
                    from_value(successor.objects.plan(), successor.declared->type, made.at(row),
                               old.to_value(column.at(row)), successor.context)) {
                outcome = fault->error(successor.name(), table.entity(row));
            }
        }
    });
    return outcome;
}

void TransientTypes::match_numbers(const Binding& old, const Binding& fresh,
                                   const NumberField& above, std::vector<NumberField>& out) {
    if (old.form != Form::structure || fresh.form != Form::structure) return;
    for (const Member& from : old.members) {
        const auto to = std::ranges::find(fresh.members, member_name(from), member_name);
        if (to == fresh.members.end()) continue;
        NumberField field{above.from, above.to, from.size};
        field.from.push_back(from.address);
        field.to.push_back(to->address);
        if (from.binding != nullptr && to->binding != nullptr) {
            match_numbers(from.binding(), to->binding(), field, out);
        } else if (from.number_type != 0 && from.number_type == to->number_type) {
            out.push_back(std::move(field));
        }
    }
}

void TransientTypes::read_numbers(const LiveType& old, LiveType& successor) {
    Numbers numbers{&successor, {}};
    match_numbers(old.objects.plan().binding, successor.objects.plan().binding, {}, numbers.fields);
    if (numbers.fields.empty()) return;
    const auto read = [&](Entity owner, void* object) {
        numbers.owners.push_back(owner);
        for (const NumberField& field : numbers.fields) {
            append(numbers.values,
                   ByteView(static_cast<const std::byte*>(follow(field.from, object)), field.size));
        }
    };
    if (old.declared->role == Role::resource) {
        read({}, old.object(0, 0));
    } else {
        each_column(old, [&](const LiveTable& table, const LiveColumn& column) {
            for (std::size_t row = 0; row < table.size; ++row) {
                read(table.entity(row), column.at(row));
            }
        });
    }
    numbers_.push_back(std::move(numbers));
}

void TransientTypes::move_rows(Aspect& aspect, LiveTable& from) {
    std::vector<LiveType*> types;
    for (LiveType* type : from.types) {
        if (!type->inactive) types.push_back(type);
        if (const auto kept = kept_.find(type); kept != kept_.end()) types.push_back(kept->second);
    }
    std::ranges::sort(types, type_before);
    const std::size_t rows = from.size;
    LiveTable& to = aspect.table_with(std::move(types));
    const std::uint32_t first = aspect.move_all(from, to);
    for (const LiveTable::Stored& part : from.stored) {
        const auto made = objects_.find(&part.column);
        if (made == objects_.end()) continue;
        const LiveType& successor = *kept_.at(part.type);
        successor.objects.move(successor.object(to.id, first), made->second.data(), rows);
    }
}

void TransientTypes::begin() {
    for (Aspect* aspect : core_.storage.aspects) {
        for (LiveTable* table : aspect->inactive_tables()) {
            if (table->size != 0 && table->types[0]->transient()) move_rows(*aspect, *table);
        }
    }
    for (const std::unique_ptr<LiveType>& old : core_.types.inactive) {
        if (old->is_relation() && kept_.contains(old.get())) {
            relation_of(*kept_.at(old.get())).swap_pairs(relation_of(*old));
        }
        LiveType* successor = core_.types.successor(*old);
        if (old->declared->role != Role::reader || !old->transient() || successor == nullptr) {
            continue;
        }
        auto& from = static_cast<LiveReader&>(*old);
        auto& to = static_cast<LiveReader&>(*successor);
        const auto kept = kept_.find(from.relation);
        if (to.relation == (kept == kept_.end() ? from.relation : kept->second)) {
            to.take_events(from);
        }
    }
}

void TransientTypes::finish() {
    for (const Numbers& numbers : numbers_) {
        const std::byte* next = numbers.values.data();
        for (const Entity owner : numbers.owners) {
            void* object = owner ? numbers.type->find(owner).object : numbers.type->object(0, 0);
            for (const NumberField& field : numbers.fields) {
                if (object != nullptr) std::memcpy(follow(field.to, object), next, field.size);
                next += field.size;
            }
        }
    }
}

void TransientTypes::clear() {
    kept_.clear();
    objects_.clear();
    numbers_.clear();
}

} // namespace stele::detail
