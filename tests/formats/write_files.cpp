// The program that wrote v2/. All that it writes is the same on every run, apart from the times in
// the slots and the tokens of the journals' sessions, which no hash covers.
#include "formats/backlog.hpp"
#include "formats/branches.hpp"
#include "formats/caravan.hpp"
#include "formats/hash_list.hpp"
#include "formats/museum.hpp"
#include "formats/saved_files.hpp"
#include "formats/swarm.hpp"

#include <fstream>

namespace test::formats {
namespace {

/// Adds the tick 127 to a journal that has the ticks of v1/run.journal, and leaves it open.
stele::Journal add_a_tick(const std::filesystem::path& path) {
    stele::Journal journal =
        *stele::Journal::open(path, {.existing = stele::ExistingTicks::append});
    stele::World world(museum::schema(2));
    world.restore(*journal.at(126)).value();
    stele::Step step(world, stele::Checkpoints::hashes);
    museum::play(world, step.add(museum::Nudge{1, museum::vase}, 1));
    (void)journal.record(world.snapshot(), step).value();
    journal.flush().value();
    return journal;
}

/// The journal of version 1 with one tick of version 2, and what a crash after that tick leaves.
void write_migrated_journals(const HashList& files) {
    using std::filesystem::copy_file;
    copy_file(released_folder(1) / "run.journal", files.path("migrated.journal"));
    stele::Journal journal = add_a_tick(files.path("migrated.journal"));
    copy_file(files.path("migrated.journal"), files.path("crashed_migration.journal"));
    copy_file(files.path("migrated.journal-wal"), files.path("crashed_migration.journal-wal"));
    journal.close().value();

    // The game goes on without the -wal file.
    copy_file(files.path("crashed_migration.journal"), files.path("crashed_incomplete.journal"));
    add_a_tick(files.path("crashed_incomplete.journal")).close().value();
}

void write_journals(HashList files) {
    swarm::write_journal(files.path("swarm.journal"), false);
    swarm::write_journal(files.path("inputs.journal"), true);
    backlog::write_journal(files.path("backlog.journal"));
    write_migrated_journals(files);
    swarm::write_long_checkpoints(files.path("checkpoints.journal"));
    for (const std::string name : {"swarm", "inputs", "backlog", "migrated", "checkpoints"}) {
        files.list_journal(name + ".journal");
    }
    files.write();

    const stele::Journal backlog =
        *stele::Journal::open(files.path("backlog.journal"), {.read_only = true});
    const std::string changes = to_json(diff(*backlog.at(0), *backlog.at(1)));
    stele::save_text(changes, files.path("backlog_diff.json")).value();
}

/// `deltas.txt` has a line for each, with its base and its result.
void write_network_deltas(const std::filesystem::path& folder) {
    const SavedFiles worlds(folder);
    std::filesystem::create_directory(folder / "network");
    std::string lines;
    const auto add = [&](const std::string& name, const std::string& from, const std::string& to) {
        const std::vector<std::byte> delta = *to_delta(worlds.world_of(from), worlds.world_of(to));
        std::ofstream(folder / name, std::ios::binary)
            .write(reinterpret_cast<const char*>(delta.data()), std::ssize(delta));
        lines += name + ' ' + from + ' ' + to + '\n';
    };
    add("network/predicted.delta", "journals/swarm.journal@0", "journals/swarm.journal@1");
    add("network/splice.delta", "journals/backlog.journal@0", "journals/backlog.journal@1");
    add("network/unchanged.delta", "types/caravan.stele", "types/caravan.stele");
    add("network/metadata.delta", "world.stele", "ours.stele");
    add("network/schema.delta", "world.stele", "later.stele");
    add("network/whole.delta", "empty.stele", "types/recursive.stele");
    stele::save_text(lines, folder / "network/deltas.txt").value();
}

} // namespace

void write_files(const std::filesystem::path& folder) {
    museum::write_files(folder);
    caravan::write_files(folder / "types");
    branches::write_origins(folder / "origins");
    branches::write_merges(folder / "merges");
    write_journals(HashList(folder / "journals"));
    write_network_deltas(folder);
}

} // namespace test::formats
