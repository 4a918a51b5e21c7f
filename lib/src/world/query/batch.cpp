#include <stele/batch.hpp>

#include "world/commands/owned_parts.hpp"
#include "world/query/match_forecast.hpp"

#include <deque>

namespace stele {

using namespace detail;

/// The values that a queued batch gives, from the call until its turn.
///
/// Each entity that is predicted to get a value has an object of its own here. The game can edit
/// that before the batch has run, and the batch then gives the edited one.
class Batch::Preview {
  public:
    /// Tells `PendingWrites` what the batch, which is the queue's last command, will do.
    void predict(const Batch& batch) {
        PendingWrites& pending = commands_of(*batch.filter_.world).pending;
        MatchForecast& forecast = MatchForecast::of(core_of(*batch.filter_.world));
        for (const Addition& each : batch.additions_) {
            pending.note_batch(live(*each.owned.part.type));
        }
        for (const Removal& each : batch.removals_) pending.note_batch(live(*each.type));

        const std::vector<Entity> matches = forecast.matches(batch.filter_);
        const auto breaks_a_rule = [&](Entity entity) {
            const auto present = [&](const Addition& each) {
                return each.rule == IfPresent::fail &&
                       forecast.will_have_part(each.owned.part, entity);
            };
            const auto absent = [&](const Removal& each) {
                return each.rule == IfAbsent::fail && !forecast.will_have(live(*each.type), entity);
            };
            return std::ranges::any_of(batch.additions_, present) ||
                   std::ranges::any_of(batch.removals_, absent);
        };
        if (std::ranges::any_of(matches, breaks_a_rule)) return;

        for (const Removal& each : batch.removals_) {
            LiveType& type = live(*each.type);
            const auto op = type.is_relation() ? Command::Op::remove_targets : Command::Op::remove;
            for (const Entity entity : matches) pending.predict({op, &type, entity});
        }
        for (const Addition& each : batch.additions_) {
            const Part& part = each.owned.part;
            std::vector<Entity> given = matches;
            if (each.rule == IfPresent::preserve) {
                std::erase_if(given,
                              [&](Entity entity) { return forecast.will_have_part(part, entity); });
            }
            std::vector<ObjectArray> made;
            const Part ready = ready_part(each.owned, given.size(), made);
            ObjectArray copies(
                live(*part.type).objects, given.size(),
                [&](std::byte* to, std::size_t i) { construct_from(ready, i, to, 1); });
            const Values& values =
                values_.emplace_back(Values{std::move(given), std::move(copies)});
            for (std::size_t i = 0; i < values.entities.size(); ++i) {
                pending.predict({Command::Op::set, &live(*part.type), values.entities[i],
                                 part.target == nullptr ? Entity() : *part.target,
                                 values.objects.at(i)});
            }
        }
    }

    /// The object for one of the batch's additions. Null for an entity that was not predicted.
    [[nodiscard]] std::byte* value(std::size_t addition, Entity entity) const {
        if (addition >= values_.size()) return nullptr;
        const Values& values = values_[addition];
        const auto at = std::ranges::lower_bound(values.entities, entity);
        if (at == values.entities.end() || *at != entity) return nullptr;
        return values.objects.at(static_cast<std::size_t>(at - values.entities.begin()));
    }

  private:
    struct Values {
        /// Ascending.
        std::vector<Entity> entities;
        ObjectArray objects;
    };

    /// By addition; none if the batch is predicted to fail.
    std::vector<Values> values_;
};

/// First every rule is checked. Then components change, with one move for each entity, and then
/// pairs.
class Batch::Application {
  public:
    /// `preview` is null unless the batch has waited in the queue.
    Application(const Batch& batch, const Preview* preview)
        : batch_(batch), preview_(preview), core_(core_of(*batch.filter_.world)),
          commands_(core_.commands) {}

    std::size_t run() {
        find_matches();
        for (const Addition& addition : batch_.additions_) {
            parts_.push_back(ready_part(addition.owned, entities_.size(), made_));
        }
        Spawner::validate(parts_, entities_.size(), Ids::saved);
        for (const Group& group : groups_) check_components(group);
        const auto linked = std::span(entities_).first(has_pairs() ? entities_.size() : 0);
        for (const Entity entity : linked) check_pairs(entity);

        if (!core_.observers.empty() && !batch_.removals_.empty()) notify_removals();
        for (const Group& group : groups_) change_components(group);
        for (const Entity entity : linked) change_pairs(entity);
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
            const LiveType& type = live(*addition.owned.part.type);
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

    void notify_removals() const {
        std::vector<Entity> sorted = entities_;
        std::ranges::sort(sorted);
        std::vector<LiveType*> components;
        std::deque<RemovalScope> being_removed;
        for (const Removal& removal : batch_.removals_) {
            if (live(*removal.type).is_relation()) continue;
            being_removed.emplace_back(*components.emplace_back(&live(*removal.type)), sorted);
        }
        for (const Entity entity : entities_) {
            for (const LiveType* type : components) {
                if (type->in_table_of(entity)) commands_.dispatcher.notify_removal(*type, entity);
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
        Aspect& aspect = from.types.empty() ? core_.storage.main : aspect_of(*from.types[0]);
        LiveTable& to = destination(aspect, from);
        const auto changed = std::span(entities_).subspan(group.first, group.count);
        for (const Part& part : parts_) live(*part.type).note_keys(changed);
        for (const Removal& removal : batch_.removals_) live(*removal.type).note_keys(changed);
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
            if (type.is_relation()) commands_.run({Command::Op::remove_targets, &type, entity});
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
            if (!commands_.spawner.postpone(set)) commands_.run(set);
        }
    }

    const Batch& batch_;
    const Preview* preview_;
    Core& core_;
    CommandRunner& commands_;
    std::vector<Entity> entities_;
    std::vector<Group> groups_;
    /// One for each addition.
    std::vector<Part> parts_;
    std::vector<ObjectArray> made_;
};

void Batch::validate(const TypeData& type, bool adding) const {
    const Aspect& aspect = core_of(*filter_.world).matches.aspect_for(*filter_.match);
    filter_.match->require_within(aspect, live(type), "a batch");
    const bool added = std::ranges::any_of(
        additions_, [&](const Addition& addition) { return addition.owned.part.type == &type; });
    const bool removed = std::ranges::find(removals_, &type, &Removal::type) != removals_.end();
    if (!added && !removed) return;
    misuse(cat("a batch cannot ",
               added != adding ? "both add and remove "
               : adding        ? "add "
                               : "remove ",
               live(type).name(), added != adding ? "" : " twice"));
}

Batch Batch::with(Addition addition) const {
    validate(*addition.owned.part.type, true);
    Batch more = *this;
    more.additions_.push_back(std::move(addition));
    return more;
}

Batch Batch::with(Removal removal) const {
    validate(*removal.type, false);
    Batch more = *this;
    more.removals_.push_back(removal);
    return more;
}

Batch Batch::add_value(std::string_view component, const Value& value, IfPresent rule) const {
    return with({owned_value(filter_.world->named_type(Role::component, component), value), rule});
}

Batch Batch::add_pair(std::string_view relation, Entity target, const std::optional<Value>& payload,
                      IfPresent rule) const {
    return with(
        {owned_pair(filter_.world->named_type(Role::relation, relation), target, payload), rule});
}

Batch Batch::remove(std::string_view component, IfAbsent rule) const {
    return with(Removal{&filter_.world->named_type(Role::component, component), rule});
}

Batch Batch::remove_targets(std::string_view relation, IfAbsent rule) const {
    return with(Removal{&filter_.world->named_type(Role::relation, relation), rule});
}

std::size_t Batch::apply() const {
    Core& core = core_of(*filter_.world);
    // A reload may have moved a type to another aspect.
    const Aspect& aspect = core.matches.aspect_for(*filter_.match);
    for (const Addition& each : additions_) {
        filter_.match->require_within(aspect, live(*each.owned.part.type), "a batch");
    }
    for (const Removal& each : removals_) {
        filter_.match->require_within(aspect, live(*each.type), "a batch");
    }
    const auto run_now = [&] { return Application(*this, nullptr).run(); };
    if (!core.commands.lock.locked()) return core.commands.run_operation(run_now);
    // A query that is misuse throws here, before anything is queued.
    (void)core.matches.tables(*filter_.match);
    const auto preview = std::make_shared<Preview>();
    const auto work = [batch = *this, preview] { return Application(batch, preview.get()).run(); };
    if (core.commands.issue_work(work, "apply a batch").queued) preview->predict(*this);
    return 0;
}

} // namespace stele
