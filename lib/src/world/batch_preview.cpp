#include "world/batch_preview.hpp"

#include "world/core.hpp"
#include "world/kept_parts.hpp"

#include <algorithm>

namespace stele {

using namespace detail;

namespace {

/// Whether the entity will have what a batch adds, or another pair that this would replace.
bool will_be_present(const Foresight& foresight, const Part& part, Entity entity) {
    const LiveType& type = live(*part.type);
    return part.target == nullptr || type.declared->options.exclusive
               ? foresight.will_have(type, entity)
               : foresight.will_have_pair(type, entity, *part.target);
}

} // namespace

Batch::Preview::Values::Values(const KeptPart& kept, std::vector<Entity> sorted)
    : type(live(*kept.part.type).objects), entities(std::move(sorted)),
      memory(allocate(entities.size() * type.size(), type.alignment())) {
    std::vector<Objects> made;
    const Part part = ready_part(kept, entities.size(), made);
    for (std::size_t i = 0; i < entities.size(); ++i) construct_from(part, i, object(i), 1);
}

Batch::Preview::Values::~Values() {
    if (type.size() != 0) type.destroy(memory.get(), entities.size());
}

std::byte* Batch::Preview::value(std::size_t addition, Entity entity) const {
    if (addition >= values_.size()) return nullptr;
    const Values& values = values_[addition];
    const auto at = std::ranges::lower_bound(values.entities, entity);
    if (at == values.entities.end() || *at != entity) return nullptr;
    return values.object(static_cast<std::size_t>(at - values.entities.begin()));
}

void Batch::Preview::show(const Batch& batch) {
    PendingWrites& pending = core_of(*batch.filter_.world).pending;
    Foresight& foresight = core_of(*batch.filter_.world).foresight;
    for (const Addition& each : batch.additions_) pending.note_batch(live(*each.kept.part.type));
    for (const Removal& each : batch.removals_) pending.note_batch(live(*each.type));

    const std::vector<Entity> matches = foresight.matches(batch.filter_);
    const auto breaks_a_rule = [&](Entity entity) {
        const auto present = [&](const Addition& each) {
            return each.rule == IfPresent::fail &&
                   will_be_present(foresight, each.kept.part, entity);
        };
        const auto absent = [&](const Removal& each) {
            return each.rule == IfAbsent::fail && !foresight.will_have(live(*each.type), entity);
        };
        return std::ranges::any_of(batch.additions_, present) ||
               std::ranges::any_of(batch.removals_, absent);
    };
    if (std::ranges::any_of(matches, breaks_a_rule)) return;

    for (const Removal& each : batch.removals_) {
        LiveType& type = live(*each.type);
        const auto op = type.is_relation() ? Command::Op::remove_targets : Command::Op::remove;
        for (const Entity entity : matches) pending.foresee({op, &type, entity});
    }
    for (const Addition& each : batch.additions_) {
        const Part& part = each.kept.part;
        std::vector<Entity> given = matches;
        if (each.rule == IfPresent::preserve) {
            std::erase_if(given,
                          [&](Entity entity) { return will_be_present(foresight, part, entity); });
        }
        const Values& values = values_.emplace_back(each.kept, std::move(given));
        for (std::size_t i = 0; i < values.entities.size(); ++i) {
            pending.foresee({Command::Op::set, &live(*part.type), values.entities[i],
                             part.target == nullptr ? Entity() : *part.target, values.object(i)});
        }
    }
}

} // namespace stele
