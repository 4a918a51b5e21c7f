// Work that should not cost more as a game's past piles up: run these at two sizes.
#include "rows.hpp"

#include <stele/stele.hpp>

namespace bench {

namespace {

using stele::Entity;
using stele::Value;
using stele::World;

Measured overwritten_payloads(const Setup& setup) {
    stele::Schema schema;
    World world(
        schema.relation("Note", stele::Type::structure({{"text", stele::TypeKind::string}})));
    const Entity source = world.spawn();
    const Entity target = world.spawn();
    auto notes = world.relation("Note");
    const auto note = [](std::size_t i) { return Value::object({{"text", std::to_string(i)}}); };
    const double taken = time([&] {
        for (std::size_t i = 1; i <= setup.entities; ++i) notes.set(source, target, note(i));
    });
    require(notes.get(source, target) == note(setup.entities), "the last payload was lost");
    return {taken, 0, peak_bytes()};
}

/// 10,000 at a million.
Measured save_among_slots(const Setup& setup) {
    const std::filesystem::path folder = setup.folder / "many_slots";
    stele::SaveSlots slots(folder);
    World world{stele::Schema()};
    must(slots.save("quick", world));
    for (std::size_t i = 1; i < setup.entities / 100; ++i) {
        std::filesystem::copy_file(slots.path("quick"), slots.path("slot" + std::to_string(i)));
    }
    std::vector<double> times;
    for (std::size_t i = 0; i < 3 * setup.repeats; ++i) {
        world.spawn();
        times.push_back(time([&] { must(slots.save("quick", world)); }));
    }
    require(must(slots.load("quick")).snapshot.size() == world.size(), "the last save was lost");
    std::filesystem::remove_all(folder);
    return {median(times), 0, peak_bytes()};
}

/// A reader with a million unread events at a million. Each tick adds one, and reads one.
class LongLog {
  public:
    explicit LongLog(const Setup& setup) : world(schema()) {
        for (std::size_t i = 0; i < setup.entities; ++i) add_event();
        last = world.snapshot();
    }

    void tick() {
        add_event();
        require(world.reader("log").next().has_value(), "the log is empty");
    }

    World world;
    stele::Snapshot last;

  private:
    static stele::Schema schema() {
        stele::Schema made;
        made.relation("Owes", stele::Type::structure({{"coins", stele::TypeKind::u64}}));
        return made.reader("log", "Owes");
    }
    void add_event() {
        auto owes = world.relation("Owes");
        if (owes.remove(source_, target_)) return;
        owes.add(source_, target_, Value::object({{"coins", ++coins_}}));
    }

    Entity source_ = world.spawn();
    Entity target_ = world.spawn();
    std::uint64_t coins_ = 0;
};

/// The median of what `measure` gives for the snapshots of 50 ticks, all of which are kept.
Row long_log_row(const std::string& name,
                 std::function<double(LongLog&, const stele::Snapshot&)> measure,
                 Unit unit = Unit::milliseconds) {
    const auto run = [measure = std::move(measure)](const Setup& setup) -> Measured {
        LongLog log(setup);
        std::vector<stele::Snapshot> kept;
        std::vector<double> amounts;
        for (int i = 0; i < 50; ++i) {
            const stele::Snapshot before = kept.emplace_back(log.last);
            log.tick();
            amounts.push_back(measure(log, before));
        }
        require(log.last.hash() == log.world.full_snapshot().hash(), "a snapshot is wrong");
        return {median(amounts), 0, peak_bytes()};
    };
    return {"Growth: one event of a long log, " + name, "", 0, run, unit};
}

double log_snapshot(LongLog& log, const stele::Snapshot&) {
    return time([&] { log.last = log.world.snapshot(); });
}

double log_hash(LongLog& log, const stele::Snapshot&) {
    log.last = log.world.snapshot();
    return time([&] { (void)log.last.hash(); });
}

double log_rollback(LongLog& log, const stele::Snapshot& before) {
    log.last = log.world.snapshot();
    const double taken = time([&] { must(log.world.restore(before)); });
    must(log.world.restore(log.last));
    return taken;
}

double log_diff(LongLog& log, const stele::Snapshot& before) {
    log.last = log.world.snapshot();
    return time([&] { require(!stele::diff(before, log.last).empty(), "the diff is empty"); });
}

double log_delta(LongLog& log, const stele::Snapshot& before) {
    log.last = log.world.snapshot();
    return static_cast<double>(must(stele::to_delta(before, log.last)).size());
}

} // namespace

Rows growth_rows() {
    return {
        {"Growth: a run-time payload with a string, overwritten", "", 0, overwritten_payloads},
        {"Growth: a small save among many slots", "", 0, save_among_slots},
        long_log_row("snapshot", log_snapshot),
        long_log_row("hash", log_hash),
        long_log_row("rollback", log_rollback),
        long_log_row("diff", log_diff),
        long_log_row("delta", log_delta, Unit::bytes),
    };
}

} // namespace bench
