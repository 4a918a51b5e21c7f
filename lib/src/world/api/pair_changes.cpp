// Adding and removing pairs, singly and many at a time. Each rare case is a function of its own, so
// that the common ones save few registers.
#include <stele/relation.hpp>

#include "world/core/core.hpp"
#include "world/relations/pair_shortcuts.hpp"

namespace stele::detail {
namespace {

STELE_DETAIL_INLINE bool changes_at_once(const PairWriter& writer) {
    return writer.buffer == nullptr && commands_of(*writer.world).runs_at_once();
}

bool worth_prefetching(const PairWriter& writer) {
    return changes_at_once(writer) && LiveRelation::worth_prefetching(*writer.world->main);
}

STELE_DETAIL_NOINLINE Outcome add_any(const PairWriter& writer, Entity source, Entity target,
                                      const void* payload) {
    return writer.put({source, target}, payload);
}

STELE_DETAIL_NOINLINE Outcome add_first(const PairWriter& writer, Entity source, Entity target,
                                        const void* payload) {
    return Outcome(commands_of(*writer.world).run_operation([&] {
        PairShortcuts(*writer.relation).add_first(source, target, payload);
        return true;
    }));
}

STELE_DETAIL_INLINE Outcome add_one(const PairWriter& writer, Entity source, Entity target,
                                    const void* payload) {
    if (changes_at_once(writer)) [[likely]] {
        const Shortcut taken = PairShortcuts(*writer.relation).add(source, target, payload);
        if (taken == Shortcut::done) return Outcome(true);
        if (taken == Shortcut::moves_row) return add_first(writer, source, target, payload);
    }
    return add_any(writer, source, target, payload);
}

STELE_DETAIL_NOINLINE Outcome remove_any(const PairWriter& writer, Entity source, Entity target) {
    CommandRunner& commands = commands_of(*writer.world);
    const auto work = [&] { return writer.relation->remove_pair(source, target); };
    if (changes_at_once(writer)) return Outcome(commands.run_operation(work));
    const Command command{Command::Op::remove, writer.relation, source, target};
    return commands.issue(command, writer.buffer).outcome();
}

STELE_DETAIL_NOINLINE Outcome remove_last(const PairWriter& writer, Entity source, Entity target) {
    return Outcome(commands_of(*writer.world).run_operation([&] {
        PairShortcuts(*writer.relation).remove_last(source, target);
        return true;
    }));
}

STELE_DETAIL_INLINE Outcome remove_one(const PairWriter& writer, Entity source, Entity target) {
    if (changes_at_once(writer)) [[likely]] {
        const Shortcut taken = PairShortcuts(*writer.relation).remove(source, target);
        if (taken == Shortcut::done) return Outcome(true);
        if (taken == Shortcut::moves_row) return remove_last(writer, source, target);
    }
    return remove_any(writer, source, target);
}

} // namespace

Outcome PairWriter::add(Entity source, Entity target, const void* payload) const {
    return add_one(*this, source, target, payload);
}

Outcome PairWriter::remove(Entity source, Entity target) const {
    return remove_one(*this, source, target);
}

std::size_t PairWriter::add_many(const PairArray& pairs) const {
    relation->require_payload(pairs.payload != nullptr, "add", *pairs.source);
    const auto member = [&](const void* first, std::size_t i) {
        return static_cast<const std::byte*>(first) + i * pairs.stride;
    };
    const auto ends_at = [&](std::size_t i) {
        return PairEnds{load_as<Entity>(member(pairs.source, i)),
                        load_as<Entity>(member(pairs.target, i))};
    };
    std::size_t added = 0;
    std::array<PairEnds, LiveRelation::prefetch_batch> batch;
    for (std::size_t first = 0; first < pairs.size; first += batch.size()) {
        const std::size_t count = std::min(batch.size(), pairs.size - first);
        for (std::size_t i = 0; i < count; ++i) batch[i] = ends_at(first + i);
        if (worth_prefetching(*this)) relation->prefetch({batch.data(), count}, true);
        for (std::size_t i = 0; i < count; ++i) {
            const void* payload =
                pairs.payload == nullptr ? nullptr : member(pairs.payload, first + i);
            added += add_one(*this, batch[i].source, batch[i].target, payload) ? 1U : 0U;
        }
    }
    return added;
}

std::size_t PairWriter::remove_many(std::span<const PairEnds> pairs) const {
    std::size_t removed = 0;
    while (!pairs.empty()) {
        const auto batch = pairs.first(std::min(pairs.size(), LiveRelation::prefetch_batch));
        if (worth_prefetching(*this)) relation->prefetch(batch, false);
        for (const auto [source, target] : batch) {
            removed += remove_one(*this, source, target) ? 1U : 0U;
        }
        pairs = pairs.subspan(batch.size());
    }
    return removed;
}

} // namespace stele::detail
