#include <stele/batch.hpp>

#include "world/batch_preview.hpp"
#include "world/core.hpp"
#include "world/kept_parts.hpp"

#include <deque>

namespace stele {

using namespace detail;

/// First every rule is checked. Then components change, with one move for each entity, and then
/// pairs.
class Batch::Application {
  public:
    /// `preview` is null unless the batch has waited in the queue.
    Application(const Batch& batch, const Preview* preview)
        : batch_(batch), preview_(preview), core_(core_of(*batch.filter_.world)) {}

    std::size_t run() {
        find_matches();
        for (const Addition& addition : batch_.additions_) {
            parts_.push_back(ready_part(addition.kept, entities_.size(), made_));
        }
        core_.spawner.admit(parts_, entities_.size(), Ids::saved);
        for (const Group& group : groups_) check_components(group);
        each_entity_if(has_pairs(), [&](Entity entity) { check_pairs(entity); });

        if (!core_.observers.empty() && !batch_.removals_.empty()) tell_removals();
        for (const Group& group : groups_) change_components(group);
        each_entity_if(has_pairs(), [&](Entity entity) { change_pairs(entity); });
        return entities_.size();
    }

  private:
    /// Matches that follow one another and are in one table.
    struct Group {
        LiveTable* table;
        /// In `entities_`.
        std::size_t first;
        std::size_t count;
        bool whole;
    };

    void find_matches() {
        Scan scan(batch_.filter_);
        for (Run rows; scan.next(rows);) {
            auto* table = const_cast<LiveTable*>(static_cast<const LiveTable*>(rows.table));
            groups_.push_back({table, entities_.size(), rows.count, rows.count == table->size});
            entities_.insert(entities_.end(), rows.entities(), rows.entities() + rows.count);
        }
    }

    template <class Visit> void each_entity_if(bool needed, const Visit& visit) const {
        if (needed) std::ranges::for_each(entities_, visit);
    }

    [[nodiscard]] bool has_pairs() const {
        return std::ranges::any_of(parts_, [](const Part& part) { return part.target; }) ||
               std::ranges::any_of(batch_.removals_, [](const Removal& removal) {
                   return live(*removal.type).is_relation();
               });
    }

    [[noreturn]] static void refuse_present(const LiveType& type, Entity entity) {
        misuse(cat("a batch adds ", type.name(), ", which ", entity,
                   " has already; pass IfPresent::preserve or replace"));
    }

    void check_components(const Group& group) const {
        const Entity first = entities_[group.first];
        for (const Addition& addition : batch_.additions_) {
            const LiveType& type = live(*addition.kept.part.type);
            if (addition.rule == IfPresent::fail && !type.is_relation() &&
                type.in_table_of(first)) {
                refuse_present(type, first);
            }
        }
        for (const Removal& removal : batch_.removals_) {
            if (removal.rule == IfAbsent::fail && !live(*removal.type).in_table_of(first)) {
                misuse(cat("a batch removes ", live(*removal.type).name(), ", which ", first,
                           " lacks; pass IfAbsent::skip"));
            }
        }
    }

    /// Whether it has the pair, or another that the pair would replace.
    static bool has_pair(const Part& part, Entity entity) {
        const LiveRelation& relation = relation_of(*part.type);
        return relation.options().exclusive ? relation.in_table_of(entity)
                                            : relation.has(entity, *part.target);
    }

    void check_pairs(Entity entity) const {
        for (std::size_t i = 0; i < parts_.size(); ++i) {
            const Part& part = parts_[i];
            if (part.target != nullptr && batch_.additions_[i].rule == IfPresent::fail &&
                has_pair(part, entity)) {
                refuse_present(live(*part.type), entity);
            }
        }
    }

    void tell_removals() const {
        std::vector<Entity> sorted = entities_;
        std::ranges::sort(sorted);
        std::vector<LiveType*> components;
        std::deque<Leaving> leaving;
        for (const Removal& removal : batch_.removals_) {
            if (live(*removal.type).is_relation()) continue;
            leaving.emplace_back(*components.emplace_back(&live(*removal.type)), sorted);
        }
        for (const Entity entity : entities_) {
            for (const LiveType* type : components) {
                if (type->in_table_of(entity)) core_.observers.tell_removal(*type, entity);
            }
        }
    }

    LiveTable& destination(Aspect& aspect, LiveTable& from) const {
        LiveTable* to = &from;
        const auto make = [&](TypeData& type, bool present) {
            if (!live(type).is_relation() && (type.columns[to->id] != nullptr) != present) {
                to = &aspect.toggled(*to, live(type));
            }
        };
        for (const Part& part : parts_) make(*part.type, true);
        for (const Removal& removal : batch_.removals_) make(*removal.type, false);
        return *to;
    }

    /// Gives `count` adjacent rows of `to`, which came from `from`, what the batch adds.
    void fill(const LiveTable& from, const LiveTable& to, std::size_t row, std::size_t first,
              std::size_t count) const {
        for (std::size_t i = 0; i < parts_.size(); ++i) {
            const LiveType& type = live(*parts_[i].type);
            if (type.is_relation() || type.objects.size() == 0) continue;
            if (type.columns[from.id] != nullptr) {
                if (batch_.additions_[i].rule != IfPresent::replace) continue;
                type.objects.destroy(type.object(to.id, row), count);
                static_cast<LiveColumn&>(*type.columns[to.id]).touch(row, count);
            }
            construct_from(parts_[i], first, type.object(to.id, row), count);
            for (std::size_t k = 0; preview_ != nullptr && k < count; ++k) {
                if (std::byte* own = preview_->value(i, entities_[first + k])) {
                    type.objects.replace(type.object(to.id, row + k), own);
                }
            }
        }
    }

    // A table that rows move into is never one that they move out of, and keeps its own rows first.
    void change_components(const Group& group) const {
        LiveTable& from = *group.table;
        Aspect& aspect = from.types.empty() ? core_.main_aspect() : aspect_of(*from.types[0]);
        LiveTable& to = destination(aspect, from);
        if (group.whole) {
            fill(from, to, &to == &from ? 0 : aspect.move_all(from, to), group.first, group.count);
        }
        if (group.whole && core_.observers.empty()) return;
        for (std::size_t i = group.first; i < group.first + group.count; ++i) {
            const Entity entity = entities_[i];
            if (!group.whole) {
                const Location old = aspect.find(entity);
                fill(from, to, &to == &from ? old.row : aspect.move(entity, old, to).row, i, 1);
            }
            for (const Part& part : parts_) {
                if (part.target == nullptr && part.type->columns[from.id] == nullptr) {
                    core_.observers.post_addition(live(*part.type), entity);
                }
            }
        }
    }

    void change_pairs(Entity entity) const {
        for (const Removal& removal : batch_.removals_) {
            LiveType& type = live(*removal.type);
            if (type.is_relation()) core_.run({Command::Op::remove_targets, &type, entity});
        }
        for (std::size_t i = 0; i < parts_.size(); ++i) {
            const Part& part = parts_[i];
            if (part.target == nullptr ||
                (batch_.additions_[i].rule == IfPresent::preserve && has_pair(part, entity))) {
                continue;
            }
            void* own = preview_ == nullptr ? nullptr : preview_->value(i, entity);
            const Command set{Command::Op::set, &live(*part.type), entity, *part.target,
                              own != nullptr ? own : part.object};
            if (!core_.postpone(set)) core_.run(set);
        }
    }

    const Batch& batch_;
    const Preview* preview_;
    Core& core_;
    std::vector<Entity> entities_;
    std::vector<Group> groups_;
    /// One for each addition.
    std::vector<Part> parts_;
    std::vector<Objects> made_;
};

void Batch::admit(const TypeData& type, bool adding) const {
    const Aspect& aspect =
        Matches::aspect_for(*filter_.match, core_of(*filter_.world).main_aspect());
    filter_.match->require_within(aspect, live(type), "a batch");
    const bool added = std::ranges::any_of(
        additions_, [&](const Addition& addition) { return addition.kept.part.type == &type; });
    const bool removed = std::ranges::find(removals_, &type, &Removal::type) != removals_.end();
    if (!added && !removed) return;
    misuse(cat("a batch cannot ",
               added != adding ? "both add and remove "
               : adding        ? "add "
                               : "remove ",
               live(type).name(), added != adding ? "" : " twice"));
}

Batch Batch::with(Addition addition) const {
    admit(*addition.kept.part.type, true);
    Batch more = *this;
    more.additions_.push_back(std::move(addition));
    return more;
}

Batch Batch::with(Removal removal) const {
    admit(*removal.type, false);
    Batch more = *this;
    more.removals_.push_back(removal);
    return more;
}

Batch Batch::add_value(std::string_view component, const Value& value, IfPresent rule) const {
    return with({kept_value(core_of(*filter_.world), component, value), rule});
}

Batch Batch::add_pair(std::string_view relation, Entity target, const std::optional<Value>& payload,
                      IfPresent rule) const {
    return with({kept_pair(core_of(*filter_.world), relation, target, payload), rule});
}

Batch Batch::remove(std::string_view component, IfAbsent rule) const {
    return with(Removal{&filter_.world->named_type(Role::component, component), rule});
}

Batch Batch::remove_targets(std::string_view relation, IfAbsent rule) const {
    return with(Removal{&filter_.world->named_type(Role::relation, relation), rule});
}

std::size_t Batch::apply() const {
    Core& core = core_of(*filter_.world);
    if (!core.locked()) return core.operate([&] { return Application(*this, nullptr).run(); });
    // A query that is misuse throws here, before anything is queued.
    (void)core.matches.tables(*filter_.match, core.main_aspect());
    const auto preview = std::make_shared<Preview>();
    const auto work = [batch = *this, preview] { return Application(batch, preview.get()).run(); };
    if (core.issue_work(work, "apply a batch").queued) preview->show(*this);
    return 0;
}

} // namespace stele
