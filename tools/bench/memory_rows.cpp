// Resident memory. Each figure is taken in a process that has built nothing else.
#include "ours.hpp"
#include "peer.hpp"
#include "rows.hpp"

namespace bench {

namespace {

/// What `Side` adds to a process once `use` has run on it, without the benchmark's own handles.
template <class Side, class Use> double footprint(const Setup& setup, const Use& use) {
    const auto measure = [&] {
        keep_freed_memory(false);
        // So that the code is resident already.
        use(*std::make_unique<Side>(100));
        const double before = resident_bytes();
        Side side(setup.entities);
        side.ids = decltype(side.ids)();
        use(side);
        return Measured{resident_bytes() - before};
    };
    return in_new_process(measure).stele;
}

Measured live_world(const Setup& setup, bool with_snapshot) {
    stele::Snapshot held;
    const auto capture = [&](Ours& ours) {
        if (with_snapshot) held = ours.world.snapshot();
    };
    return {footprint<Ours>(setup, capture), footprint<Peer>(setup, [](Peer&) {})};
}

Measured while_saving(const Setup& setup) {
    keep_freed_memory(false);
    const std::filesystem::path file = setup.folder / "world.stele";
    must(stele::save(Ours(100).world, file));
    Ours ours(setup.entities);
    const double world = resident_bytes();
    forget_peak();
    must(stele::save(ours.world, file));
    const double saving = peak_bytes() - world;
    const double before = resident_bytes();
    const stele::Snapshot snapshot = ours.world.snapshot();
    return {saving, resident_bytes() - before};
}

} // namespace

Rows memory_rows() {
    return {
        {"Memory of the live world", "EnTT", 0.9,
         [](const Setup& setup) { return live_world(setup, false); }, Unit::bytes},
        {"Memory with a snapshot held", "EnTT", 0,
         [](const Setup& setup) { return live_world(setup, true); }, Unit::bytes},
        {"Memory for saving", "one snapshot", 1, while_saving, Unit::bytes},
    };
}

} // namespace bench
