#include "world/capture/capture.hpp"

#include <algorithm>

namespace stele::detail {

Expired expired_references(Core& core) {
    if (core.options.snapshots_end_references) {
        core.indexes.each([](IndexedType& type) { type.end_references(); });
        return Expired::all;
    }
    std::uint64_t changes = 0;
    // Transient data does not count, since a restore drops that even if it changes nothing else.
    const auto count = [&](bool transient, std::uint64_t more) { changes += transient ? 0 : more; };
    for (const Aspect* aspect : core.storage.aspects) count(aspect->transient, aspect->changes);
    for (const LiveRelation* each : core.types.relations) count(each->transient(), each->changes());
    return std::exchange(core.changes_seen, changes) == changes ? Expired::none : Expired::earlier;
}

Result<Snapshot> capture(Core& core, CaptureMode mode) {
    const ModeLock mode_lock(core.commands.lock, LockMode::adapting, "take a snapshot");
    SaveRefusal refusal;
    const Saver saver(core.options.context, mode,
                      commits(mode) ? expired_references(core) : Expired::none, &refusal);
    const Saver structure = saver.of_structure();

    std::vector<SectionRef> sections{core.storage.slots.capture(structure)};
    std::vector<Column> columns;
    for (const Aspect* aspect : core.storage.aspects) {
        if (aspect->transient) continue;
        for (TableData* data : aspect->ordered) {
            auto& table = static_cast<LiveTable&>(*data);
            if (table.idle()) continue;
            table.spread_marks();
            columns.assign(1, table.ids.capture(table.size, structure));
            for (LiveTable::Stored& part : table.stored) {
                if (!part.type->saved()) continue;
                columns.push_back(part.column.capture(table.size, saver));
                if (!refusal.fault) continue;
                const auto offset = static_cast<std::size_t>(refusal.object - part.column.at(0));
                return refusal.fault->error(part.type->name(),
                                            table.entity(offset / part.column.stride()));
            }
            sections.push_back(reuse_section(table.captured, table.shape, columns, saver));
        }
    }
    const auto add = [&](const auto& types) -> Result<void> {
        for (auto* type : types) {
            if (type->transient()) continue;
            sections.push_back(type->capture(type->saved() ? saver : structure));
            if (refusal.fault) return refusal.fault->error(type->name());
        }
        return {};
    };
    STELE_TRY(add(core.types.relations));
    STELE_TRY(add(core.types.resources));
    STELE_TRY(add(core.types.readers));
    return make_snapshot(core.types.schemas.described, std::move(sections));
}

Result<Snapshot> checked_capture(Core& core, CaptureMode mode) {
    core.commands.require_flushed("take a snapshot", false);
    const bool tracking = mode == CaptureMode::tracking;
    const bool trusting = tracking && !core.options.check_stale_writes;
    or_misuse(check_no_locals(core, trusting));
    STELE_LET(Snapshot captured, capture(core, mode));
    if (tracking && !trusting) require_no_stale_write(core, captured);
    captured = with_origins(std::move(captured), core.origins);
    // Finding the new entities costs too much for a snapshot that is taken in every frame.
    if (tracking) return captured;
    captured = settle_origins(captured, core.origins_complete ? Edited::in_game : Edited::unknown);
    core.origins = carried_origins(captured);
    core.origins_complete = true;
    return captured;
}

Result<Snapshot> borrowed_capture(Core& core) {
    // An adapter could write to a page that has been hashed already, and the file would not load.
    const bool adapts =
        std::ranges::any_of(core.types.all, [](const std::unique_ptr<LiveType>& type) {
            return type != nullptr && type->saved() && type->objects.plan().adapted;
        });
    return checked_capture(core, adapts ? CaptureMode::saving : CaptureMode::borrowing);
}

void require_no_stale_write(Core& core, const Snapshot& tracked) {
    or_misuse(find_stale_write(tracked, or_misuse(capture(core, CaptureMode::resyncing))));
}

} // namespace stele::detail
