#include "world/capture/capture.hpp"

#include "world/binding/elements.hpp"

#include <unordered_map>

namespace stele::detail {
namespace {

/// The objects that a rewrite replaces, and their entities.
std::vector<std::pair<Entity, std::byte*>> rewritten(const LiveColumn::Rewrite& rewrite,
                                                     const LiveTable* table) {
    std::vector<std::pair<Entity, std::byte*>> found;
    const std::size_t rows = table == nullptr ? 1 : table->size;
    const bool all = rewrite.wanted.empty();
    for (std::size_t i = 0; i < (all ? ranges_for(rows) : rewrite.ranges.size()); ++i) {
        const std::size_t first = (all ? i : rewrite.ranges[i]) * page_rows;
        for (std::size_t row = first; row < std::min(first + page_rows, rows); ++row) {
            found.emplace_back(table == nullptr ? Entity() : table->entity(row),
                               rewrite.column->at(row));
        }
    }
    return found;
}

void swap_unsaved(const Member& member, void* a, void* b) {
    if (member.swap != nullptr) member.swap(a, b);
    if (member.binding == nullptr) return;
    for (const Member& inherited : member.binding().members) {
        swap_unsaved(inherited, member.address(a), member.address(b));
    }
}

} // namespace

// Elements match by position. Maps, what adapters make, and what is const are left alone.
void swap_kept(const Plan& plan, void* a, void* b, KeptFields kept) {
    const Binding& binding = plan.binding;
    // The order of a heap may depend on the addresses in it.
    if (binding.arrange != nullptr) kept.pointers = false;
    if (!kept.any_in(plan)) return;
    if (binding.immutable) {
        const bool may_stay = kept.pointers && (kept.transient || !plan.transient);
        if (may_stay && has_value_of(plan, a, b, kept.context)) binding.swap(a, b);
    } else if (binding.form == Form::structure) {
        if (kept.transient) {
            for (const Member& member : plan.unsaved) swap_unsaved(member, a, b);
        }
        for (const Plan& part : plan.parts) swap_kept(part, part.address(a), part.address(b), kept);
    } else if (binding.form == Form::array || binding.form == Form::sequence) {
        const std::size_t count = std::min(plan.count(a), plan.count(b));
        const Elements of_a(plan, a);
        const Elements of_b(plan, b);
        for (std::size_t i = 0; i < count; ++i) swap_kept(plan.parts[0], of_a[i], of_b[i], kept);
    } else if (binding.form == Form::optional || binding.form == Form::variant) {
        const std::size_t held = binding.count(a);
        const bool variant = binding.form == Form::variant;
        if (held == binding.count(b) && (variant ? held < plan.parts.size() : held != 0)) {
            swap_kept(plan.parts[variant ? held : 0], binding.at(a, 0), binding.at(b, 0), kept);
        }
    }
}

void keep_fields(const ColumnRewrites& columns, const KeptFields& kept, FunctionRef<void()> write) {
    std::vector<ObjectArray> memory;
    std::map<const ObjectType*, std::unordered_map<Entity, std::byte*>> set_aside;
    for (const auto& [rewrite, table] : columns) {
        const ObjectType& type = rewrite->column->type();
        const auto old = rewritten(*rewrite, table);
        if (old.empty()) continue;
        memory.emplace_back(type, old.size(), [&](std::byte* object, std::size_t i) {
            type.move_one(object, old[i].second);
            set_aside[&type].emplace(old[i].first, object);
        });
    }
    write();
    for (const auto& [rewrite, table] : columns) {
        const ObjectType& type = rewrite->column->type();
        for (const auto& [owner, object] : rewritten(*rewrite, table)) {
            const auto& old = set_aside[&type];
            if (const auto at = old.find(owner); at != old.end()) {
                swap_kept(type.plan(), at->second, object, kept);
            }
        }
    }
}

void drop_transient(Core& core) {
    for (LiveRelation* relation : core.types.relations) {
        if (!relation->transient()) continue;
        relation->each_list(
            [&](Entity source) { relation->drop_pairs(source, Happening::removed); });
    }
    for (Aspect* aspect : core.storage.aspects) {
        if (aspect->transient) aspect->clear();
    }
    const Locations& locals = core.main->locals;
    for (std::uint32_t i = 1; core.storage.local_size != 0; ++i) {
        if (locals[i].table == no_table) continue;
        core.storage.free_slot({Entity::first_local_index + i, locals.generation(i)});
    }
    for (LiveReader* reader : core.types.readers) {
        if (reader->transient()) reader->apply({});
    }
}

void evict_transient(Core& core, std::vector<Entity> gone) {
    for (std::size_t done = 0; done != gone.size(); ++done) {
        const Entity victim = gone[done];
        if (!core.storage.alive(victim)) continue;
        for (LiveRelation* relation : core.types.relations) {
            if (!relation->transient()) continue;
            relation->drop_pairs(victim, Happening::source_despawned);
            while (const std::uint32_t first = relation->sources(victim).first) {
                const Entity source = relation->entity_at(first);
                if (relation->policy_for(source.is_local()) == Cleanup::cascade) {
                    gone.push_back(source);
                }
                relation->remove(source, victim, Happening::target_despawned);
            }
        }
        for (Aspect* aspect : core.storage.aspects) {
            if (aspect->transient) aspect->remove(victim);
        }
        if (victim.is_local()) core.storage.free_slot(victim);
    }
}

void drop_pairs_to_revived(Core& core) {
    const Locations& slots = core.main->locations;
    std::vector<Entity> revived;
    for (LiveRelation* relation : core.types.relations) {
        if (!relation->transient() || relation->options().on_target_despawn != Cleanup::ignore) {
            continue;
        }
        relation->each_list([&](Entity source) {
            const PairList list = relation->pairs(source);
            revived.clear();
            for (std::uint32_t i = 0; i < list.size; ++i) {
                const Entity target = list.targets[i];
                if (list.links[i].previous == PairHead::detached && !target.is_local() &&
                    target.generation() >= slots.generation(target.index())) {
                    revived.push_back(target);
                }
            }
            for (const Entity target : revived) {
                relation->remove(source, target, Happening::target_despawned);
            }
        });
    }
}

} // namespace stele::detail
