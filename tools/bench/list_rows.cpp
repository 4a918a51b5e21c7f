// Long lists of pairs. They have no other side: run them at two sizes to see how they grow.
#include "ours.hpp"
#include "rows.hpp"

#include <stele/patch.hpp>

#include <array>

namespace bench {

namespace {

using stele::Entity;
using stele::Snapshot;
using stele::World;

stele::Schema schema_with(bool ordered) {
    stele::Schema schema;
    schema.relation<Likes>("Likes", {.ordered = ordered});
    return schema;
}

/// One entity that is to have 50,000 targets or sources at a million.
struct Hub {
    Hub(const Setup& setup, bool of_targets)
        : targets(of_targets), others(world.spawn_many(1 + setup.entities / 20)) {}

    [[nodiscard]] stele::Placement at(std::size_t position) const {
        return targets ? stele::Placement{.in_targets = position}
                       : stele::Placement{.in_sources = position};
    }
    [[nodiscard]] Entity source(std::size_t i) const { return targets ? hub : others[i]; }
    [[nodiscard]] Entity target(std::size_t i) const { return targets ? others[i] : hub; }
    void fill(std::size_t (*position)(std::size_t)) {
        for (std::size_t i = 0; i < others.size(); ++i) {
            likes.insert(source(i), target(i), at(position(i)), {1});
        }
    }

    bool targets;
    World world{schema_with(true)};
    stele::Relation<Likes> likes = world.relation<Likes>();
    Entity hub = world.spawn();
    std::vector<Entity> others;
};

std::size_t front(std::size_t /*size*/) { return 0; }
std::size_t middle(std::size_t size) { return size / 2; }
std::size_t back(std::size_t size) { return size; }
std::size_t anywhere(std::size_t size) { return below(size + 1, mix(size)); }

void move_each(Hub& hub) {
    for (std::size_t i = 0; i < hub.others.size(); ++i) {
        hub.likes.move(hub.source(i), hub.target(i), hub.at(below(hub.others.size(), mix(i))));
    }
}

void remove_most(Hub& hub) {
    for (std::size_t i = 0; i < hub.others.size(); ++i) {
        const std::size_t other = below(hub.others.size(), mix(i));
        hub.likes.remove(hub.source(other), hub.target(other));
    }
}

/// The time includes the read that follows, which may have to lay the list out.
Row ordering(const std::string& name, bool targets, bool starts_full,
             const std::function<void(Hub&)>& work) {
    const auto run = [=](const Setup& setup) {
        std::vector<double> times;
        for (std::size_t i = 0; i <= setup.repeats; ++i) {
            Hub hub(setup, targets);
            if (starts_full) hub.fill(back);
            times.push_back(time([&] {
                work(hub);
                require(targets ? !hub.likes.targets(hub.hub).empty()
                                : bool(hub.likes.sources(hub.hub).front()),
                        "the list is empty");
            }));
        }
        return Measured{median(times), 0, peak_bytes()};
    };
    return {"Growth: " + name + (targets ? " of targets" : " of sources"), "", 0, run};
}

/// Against plain vectors of the same targets and payloads, and as many bytes of links.
Measured insert_and_read(const Setup& setup) {
    constexpr std::size_t rounds = 2000;
    const auto ours = [&] {
        Hub hub(setup, true);
        hub.fill(back);
        const std::vector<Entity> added = hub.world.spawn_many(rounds);
        Sample sample;
        sample.amount = time([&] {
            for (std::size_t i = 0; i < rounds; ++i) {
                const std::size_t position = anywhere(hub.others.size() + i);
                hub.likes.insert(hub.hub, added[i], hub.at(position), {1});
                sample.result += hub.likes.targets(hub.hub)[position / 2].index();
            }
        });
        return sample;
    };
    const auto plain = [&] {
        Hub hub(setup, true);
        const std::vector<Entity> added = hub.world.spawn_many(rounds);
        struct Pair {
            Entity target;
            std::array<std::uint32_t, 3> rest{};
        };
        std::vector<Pair> list;
        list.reserve(hub.others.size());
        for (const Entity other : hub.others) list.push_back({other});
        Sample sample;
        sample.amount = time([&] {
            for (std::size_t i = 0; i < rounds; ++i) {
                const std::size_t position = anywhere(list.size());
                list.insert(list.begin() + static_cast<std::ptrdiff_t>(position), {added[i]});
                sample.result += list[position / 2].target.index();
            }
        });
        return sample;
    };
    return compare(setup, ours, plain);
}

enum class Step : std::uint8_t { snapshot, restore, diff, patch, tick, playback };

/// A source has 100,000 targets at a million. One of its pairs is edited, set, removed or added, in
/// turn, and the figure is the mean time of the step that follows.
Row one_pair(const std::string& name, Step step) {
    const auto run = [=](const Setup& setup) {
        constexpr std::size_t rounds = 200;
        World world(schema_with(false));
        auto likes = world.relation<Likes>();
        const Entity source = world.spawn();
        const std::vector<Entity> targets = world.spawn_many(1 + setup.entities / 10);
        for (const Entity target : targets) likes.add(source, target, {1});
        std::filesystem::remove(setup.folder / "list.journal");
        stele::Journal journal =
            must(stele::Journal::open(setup.folder / "list.journal", {.commit_every = rounds}));
        Snapshot before = world.snapshot();
        must(journal.record(before));
        must(journal.flush());
        double total = 0;
        const auto timed = [&](Step own, const std::function<void()>& work) {
            if (own == step) total += time(work);
        };
        for (std::size_t i = 0; i < rounds; ++i) {
            const Entity target = targets[below(targets.size(), mix(i / 4))];
            switch (i % 4) {
            case 0: likes.edit(source, target)->amount += 1; break;
            case 1: likes.set(source, target, {0}); break;
            case 2: likes.remove(source, target); break;
            default: likes.add(source, target, {1});
            }
            timed(Step::snapshot, [&] { (void)world.snapshot().hash(); });
            const Snapshot after = world.snapshot();
            timed(Step::restore, [&] { must(world.restore(before)); });
            if (step == Step::restore) must(world.restore(after));
            timed(Step::diff, [&] { require(!stele::diff(before, after).empty(), "no change"); });
            if (step == Step::patch) {
                const stele::Diff changes = stele::diff(before, after);
                timed(Step::patch, [&] {
                    require(must(stele::patch(before, changes.changes())).hash() == after.hash(),
                            "the patch is wrong");
                });
            }
            timed(Step::tick, [&] { must(journal.record(after)); });
            if (step == Step::playback) must(journal.record(after));
            before = after;
        }
        timed(Step::tick, [&] { must(journal.flush()); });
        if (step == Step::playback) {
            must(journal.flush());
            stele::JournalCursor cursor = must(journal.cursor(0));
            for (std::size_t i = 0; i < rounds; ++i) {
                timed(Step::playback, [&] { require(cursor.next().value(), "a tick is missing"); });
            }
        }
        must(journal.close());
        return Measured{total / rounds, 0, peak_bytes()};
    };
    return {"Growth: one pair of a long list, " + name, "", 0, run};
}

} // namespace

Rows list_rows() {
    Rows rows;
    for (const bool targets : {true, false}) {
        const auto inserts = [&](const char* name, std::size_t (*position)(std::size_t)) {
            rows.push_back(ordering(name, targets, false, [=](Hub& hub) { hub.fill(position); }));
        };
        inserts("insert at the front", front);
        inserts("insert in the middle", middle);
        inserts("insert anywhere in a list", anywhere);
        rows.push_back(ordering("move anywhere in a list", targets, true, move_each));
        rows.push_back(ordering("remove anywhere in a list", targets, true, remove_most));
    }
    rows.insert(rows.end(),
                {{"Insert into a long list and read it", "A vector", 0, insert_and_read},
                 one_pair("snapshot", Step::snapshot),
                 one_pair("restore", Step::restore),
                 one_pair("diff", Step::diff),
                 one_pair("patch", Step::patch),
                 one_pair("journal tick", Step::tick),
                 one_pair("playing a tick", Step::playback)});
    return rows;
}

} // namespace bench
