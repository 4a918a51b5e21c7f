#include <stele/builder.hpp>

#include "schema/limits.hpp"
#include "schema/suggest.hpp"
#include "snapshot/edit/editor.hpp"
#include "snapshot/validate/validate.hpp"

namespace stele {

using namespace detail;

struct SnapshotBuilder::Impl {
    struct SourceOrder {
        Entities sources;
        Strangers strangers;
    };

    Impl(const Schema& schema, const Limits& limits) : editor({}, limits) {
        editor.set_schema(std::make_shared<const Schema>(SchemaAccess::unbound(schema)));
        editor.dead_handles = DeadHandles::unless_set;
        editor.order_rows = [this](const Table& table) { return first_rows(table); };
        editor.order_sources = [this](const Declaration& relation, Entity target, const Entities&) {
            const auto found = orders[&relation].find(target);
            return found == orders[&relation].end() ? Entities() : found->second.sources;
        };
    }

    [[nodiscard]] Result<const Declaration*> find(Role role, std::string_view name) const {
        if (const Declaration* type = editor.schema().find(role, name)) return type;
        return invalid("unknown ", to_string(role), " ", quote(name),
                       suggest(name, editor.schema(), role));
    }

    Result<void> add(Role role, std::string_view name, Entity owner, Entity target,
                     const Value& value) {
        STELE_LET(const Declaration* type, find(role, name));
        if (role < Role::resource && !editor.slots.alive(owner)) {
            return invalid(name, " of ", owner, ": the entity has not been spawned");
        }
        return editor.link(*type, owner, target, value);
    }

    Entities first_rows(const Table& table) {
        const SlotMap<std::uint32_t>& own = ranks[table.aspect];
        const auto rank = [&](Entity entity) { return own.get(entity.index()); };
        Entities first = table.entities;
        std::erase_if(first, [&](Entity entity) { return rank(entity) == 0; });
        std::ranges::sort(first, {}, rank);
        return first;
    }

    /// That no order of a relation's sources lists a living stranger that it should refuse.
    Result<void> check_orders(const TypeEdits& relation) {
        const std::map<Entity, SourceOrder>& own = orders[relation.type.get()];
        std::vector<std::pair<Entity, Entity>> pairs;
        for (const Edit& pair : relation.edits) {
            if (own.contains(pair.target)) pairs.emplace_back(pair.target, pair.owner);
        }
        std::ranges::sort(pairs);
        for (const auto& [target, order] : own) {
            for (const Entity source : order.sources) {
                if (order.strangers == Strangers::skip || !editor.slots.alive(source) ||
                    std::ranges::binary_search(pairs, std::pair(target, source))) {
                    continue;
                }
                return invalid("the ", relation.type->name, " sources of ", target, " list ",
                               source, ", which has no such pair; take it out of that list");
            }
        }
        return {};
    }

    Editor editor;
    std::map<const Declaration*, std::map<Entity, SourceOrder>> orders;
    /// By aspect, the entities that come first in its tables.
    std::map<std::string, Entities, std::less<>> rows;
    /// During `build`: by aspect and slot, the place of a living entity among those, from 1.
    std::map<std::string, SlotMap<std::uint32_t>, std::less<>> ranks;
};

SnapshotBuilder::SnapshotBuilder(const Schema& schema, const Limits& limits)
    : impl_(std::make_unique<Impl>(schema, limits)) {}

SnapshotBuilder::SnapshotBuilder(SnapshotBuilder&&) noexcept = default;
SnapshotBuilder& SnapshotBuilder::operator=(SnapshotBuilder&&) noexcept = default;
SnapshotBuilder::~SnapshotBuilder() = default;

Result<void> SnapshotBuilder::spawn(Entity entity) {
    Editor& editor = impl_->editor;
    if (can_be_saved(entity)) {
        STELE_TRY(check_index(entity, *editor.limits()));
        STELE_TRY(check_entity_count(editor.slots.size() + 1, *editor.limits()));
    }
    return editor.slots.spawn(entity);
}

Result<void> SnapshotBuilder::add(Entity entity, std::string_view component, const Value& value) {
    return impl_->add(Role::component, component, entity, {}, value);
}

Result<void> SnapshotBuilder::link(Entity source, std::string_view relation, Entity target,
                                   const Value& payload) {
    return impl_->add(Role::relation, relation, source, target, payload);
}

Result<void> SnapshotBuilder::set_resource(std::string_view name, const Value& value) {
    return impl_->add(Role::resource, name, {}, {}, value);
}

Result<void> SnapshotBuilder::add_unread(std::string_view reader, const Value& event) {
    STELE_LET(const Declaration* type, impl_->find(Role::reader, reader));
    Packed packed;
    std::uint64_t room = impl_->editor.limits()->max_bytes;
    if (!pack_value(type->type, event, packed, &room)) {
        if (const char* problem = event_problem(type->type, packed.bytes.data())) {
            return invalid(reader, ": ", problem);
        }
    }
    return impl_->editor.set(*type, {}, event);
}

Result<void> SnapshotBuilder::order_sources(std::string_view relation, Entity target,
                                            std::vector<Entity> sources, Strangers strangers) {
    STELE_LET(const Declaration* type, impl_->find(Role::relation, relation));
    std::vector<Entity> sorted = sources;
    std::ranges::sort(sorted);
    if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) {
        return invalid("the ", relation, " sources of ", target, " list ", *twice, " twice");
    }
    impl_->orders[type].insert_or_assign(target, Impl::SourceOrder{std::move(sources), strangers});
    return {};
}

void SnapshotBuilder::order_rows(std::span<const Entity> entities, std::string_view aspect) {
    Entities& rows = impl_->rows[std::string(aspect == main_aspect ? "" : aspect)];
    rows.insert(rows.end(), entities.begin(), entities.end());
}

void SnapshotBuilder::set_free_slot(Entity next) { impl_->editor.slots.set_free(next); }

Result<Snapshot> SnapshotBuilder::build() const {
    Editor& editor = impl_->editor;
    for (const TypeEdits& type : editor.types()) STELE_TRY(impl_->check_orders(type));
    impl_->ranks.clear();
    for (const auto& [aspect, rows] : impl_->rows) {
        std::uint32_t rank = 0;
        for (const Entity entity : rows) {
            if (editor.slots.alive(entity)) impl_->ranks[aspect][entity.index()] = ++rank;
        }
    }
    return editor.commit();
}

} // namespace stele
