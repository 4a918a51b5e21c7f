#include "world/kept_fields.hpp"

namespace stele::detail {
namespace {

/// Calls `visit(range, rows in it)` for the ranges whose objects a rewrite replaces.
template <class Visit>
void each_rewritten(const LiveColumn::Rewrite& rewrite, const LiveTable* table,
                    const Visit& visit) {
    if (!rewrite.column->type().plan().transient) return;
    const std::size_t rows = table == nullptr ? 1 : table->size;
    if (rewrite.wanted.empty()) {
        for (std::size_t i = 0; i < ranges_for(rows); ++i) visit(i, rows_in_range(rows, i));
        return;
    }
    for (const std::uint32_t range : rewrite.ranges) {
        if (const std::size_t count = rows_in_range(rows, range)) visit(range, count);
    }
}

void swap_unsaved(const Member& member, void* a, void* b) {
    if (member.swap != nullptr) member.swap(a, b);
    if (member.binding == nullptr) return;
    for (const Member& inherited : member.binding().members) {
        swap_unsaved(inherited, member.address(a), member.address(b));
    }
}

/// Elements match by position. Maps, and what adapters make, are left alone.
void swap_transient(const Plan& plan, void* a, void* b) {
    if (!plan.transient) return;
    const Binding& binding = plan.binding;
    if (binding.form == Form::structure) {
        for (const Member& member : plan.unsaved) swap_unsaved(member, a, b);
        for (const Plan& part : plan.parts) swap_transient(part, part.address(a), part.address(b));
    } else if (binding.form == Form::array || binding.form == Form::sequence) {
        const std::size_t count = binding.count == nullptr
                                      ? binding.extent
                                      : std::min(binding.count(a), binding.count(b));
        for (std::size_t i = 0; i < count; ++i) {
            swap_transient(plan.parts[0], plan.element(a, i), plan.element(b, i));
        }
    } else if (binding.form == Form::optional || binding.form == Form::variant) {
        const std::size_t held = binding.count(a);
        const bool variant = binding.form == Form::variant;
        if (held == binding.count(b) && (variant || held != 0)) {
            swap_transient(plan.parts[variant ? held : 0], binding.at(a, 0), binding.at(b, 0));
        }
    }
}

} // namespace

void KeptFields::set_aside(const LiveColumn::Rewrite& rewrite, const LiveTable* table) {
    const ObjectType& type = rewrite.column->type();
    each_rewritten(rewrite, table, [&](std::size_t range, std::size_t count) {
        std::byte* object = memory_.emplace_back(type, count).data();
        for (std::size_t i = 0; i < count; ++i, object += type.size()) {
            const std::size_t row = range * page_rows + i;
            type.replace(object, rewrite.column->at(row));
            objects_[&type].emplace(table == nullptr ? Entity() : table->entity(row), object);
        }
    });
}

void KeptFields::put_back(const LiveColumn::Rewrite& rewrite, const LiveTable* table) {
    const ObjectType& type = rewrite.column->type();
    each_rewritten(rewrite, table, [&](std::size_t range, std::size_t count) {
        const std::unordered_map<Entity, std::byte*>& kept = objects_[&type];
        for (std::size_t i = 0; i < count; ++i) {
            const std::size_t row = range * page_rows + i;
            const auto old = kept.find(table == nullptr ? Entity() : table->entity(row));
            if (old != kept.end()) {
                swap_transient(type.plan(), old->second, rewrite.column->at(row));
            }
        }
    });
}

} // namespace stele::detail
