// From a world to a snapshot.
#include "world/borrowed.hpp"
#include "world/core.hpp"
#include "world/local_handles.hpp"
#include "world/stale_write.hpp"

#include <algorithm>

namespace stele::detail {

SectionRef reuse_section(SectionRef& previous, const ShapeRef& shape,
                         const std::vector<Column>& columns, bool commit) {
    if (previous != nullptr &&
        std::ranges::equal(previous->columns, columns, {}, &Column::root, &Column::root)) {
        return previous;
    }
    SectionRef section = make_section(shape, columns);
    if (commit) previous = section;
    return section;
}

Expired Core::expired_references() {
    if (options.snapshots_end_references) return Expired::all;
    std::uint64_t changes = 0;
    // Transient data does not count, since a restore drops that even if it changes nothing else.
    for (const Aspect* aspect : aspects) changes += aspect->transient ? 0 : aspect->changes;
    for (const LiveRelation* each : relations) changes += each->transient() ? 0 : each->changes();
    return std::exchange(changes_seen_, changes) == changes ? Expired::none : Expired::earlier;
}

Snapshot Core::capture(Pass pass) {
    const Closed closed(*this, Mode::adapting, "take a snapshot");
    const Saver saver(options.context, pass, commits(pass) ? expired_references() : Expired::none);

    std::vector<SectionRef> sections{slots.capture(saver)};
    std::vector<Column> columns;
    for (const Aspect* aspect : aspects) {
        if (aspect->transient) continue;
        for (TableData* data : aspect->ordered) {
            auto& table = static_cast<LiveTable&>(*data);
            if (table.idle()) continue;
            table.spread_marks();
            columns.assign(1, table.ids.capture(table.size, saver));
            for (LiveTable::Stored& part : table.stored) {
                if (part.type->saved()) columns.push_back(part.column.capture(table.size, saver));
            }
            sections.push_back(
                reuse_section(table.captured, table.shape, columns, saver.commits()));
        }
    }
    for (LiveRelation* relation : relations) {
        if (!relation->transient()) sections.push_back(relation->capture(saver));
    }
    for (LiveResource* resource : resources) sections.push_back(resource->capture(saver));
    for (LiveReader* reader : readers) {
        if (!reader->transient()) sections.push_back(reader->capture(saver));
    }
    return make_snapshot(schemas.described, std::move(sections));
}

Snapshot Core::checked_capture(Pass pass) {
    require_settled("take a snapshot", false);
    const bool trusting = pass == Pass::tracking && !options.check_stale_writes;
    if (auto clean = check_no_locals(*this, trusting); !clean) misuse(clean.error().message());
    Snapshot captured = capture(pass);
    if (options.check_stale_writes && pass == Pass::tracking) require_no_stale_write(captured);
    return captured;
}

Snapshot borrowed_snapshot(const World& world) {
    Core& core = core_of(world);
    // An adapter could write to a page that has been hashed already, and the file would not load.
    const bool adapts = std::ranges::any_of(core.types, [](const std::unique_ptr<LiveType>& type) {
        return type != nullptr && type->saved() && type->objects.plan().adapted;
    });
    return core.checked_capture(adapts ? Pass::full : Pass::borrowing);
}

void Core::require_no_stale_write(const Snapshot& tracked) {
    if (auto same = find_stale_write(tracked, capture(Pass::healing)); !same) {
        misuse(same.error().message());
    }
}

} // namespace stele::detail
