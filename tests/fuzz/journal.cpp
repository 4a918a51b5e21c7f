// `Journal`. An input is the rows of journal_rows.hpp, whose hashes are put right as they are read;
// or, if it starts as SQLite's files do, the file itself.
#include "fuzz/journal_rows.hpp"
#include "fuzz/promises.hpp"
#include "fuzz/repair.hpp"
#include "fuzz/stories.hpp"
#include "fuzz/targets.hpp"
#include "support/folder.hpp"

namespace fuzz {

using namespace stele;

namespace {

/// Reading backwards costs the square of this.
constexpr Tick most_ticks = 12;

std::vector<RecordedInput> zero_inputs(const Schema& schema) {
    std::vector<RecordedInput> inputs;
    for (const Declaration* input : schema.declarations(Role::input)) {
        inputs.push_back({input->name, {}, static_cast<PlayerId>(inputs.size() + 1)});
    }
    return inputs;
}

/// A gap, and then a tick with a mark and a checkpoint.
void add_notes(Journal& journal, const Snapshot& last) {
    World world(last.schema());
    world.restore(last).value();
    Step step(world);
    step.checkpoint("before");
    world.spawn();
    journal.resume(journal.status().next + 1).value();
    journal.record(world.snapshot(), step).value();
    journal.mark("end").value();
}

void record(const std::filesystem::path& path, const Story& story) {
    Journal journal = Journal::open(path, {.commit_every = 0}).value();
    for (const Snapshot& snapshot : story) {
        journal.record(snapshot, zero_inputs(snapshot.schema())).value();
    }
    if (!story.empty()) add_notes(journal, story.back());
    journal.close().value();
    // Otherwise nearly all of the file is air.
    Sqlite database(path);
    database.run("PRAGMA page_size = 512");
    database.run("VACUUM");
}

const std::string& empty_journal() {
    static const std::string bytes = [] {
        const test::Folder folder;
        record(folder / "empty", {});
        return folder.read("empty");
    }();
    return bytes;
}

Result<Snapshot> mended_tick(const Journal& journal, Tick tick, std::optional<JournalRows>& rows) {
    Result<Snapshot> read = journal.at(tick);
    const auto hash = right_hash(read);
    if (!rows || !hash || number_after(read.error(), ": tick ", 10) != tick) return read;
    rows->set_hash(tick, *hash);
    return journal.at(tick);
}

/// Whether the tick's row, inputs and checkpoints could be read.
bool check_info(const Journal& journal, Tick tick, const Result<Snapshot>& snapshot) {
    const Result<TickInfo> info = journal.info(tick);
    if (!accepted(info)) return false;
    require(!snapshot || snapshot->hash() == info->hash, "a tick has the hash of its row");

    for (const RecordedInput& input : info->inputs) {
        const std::string text = input.type + to_string(input.value);
        require(printable(text) == text, "an input is safe on a terminal");
    }
    const Result<std::vector<Checkpoint>> checkpoints = journal.checkpoints(tick);
    if (!accepted(checkpoints)) return false;
    for (const Checkpoint& checkpoint : *checkpoints) {
        require(printable(checkpoint.label) == checkpoint.label, "a label is safe on a terminal");
        if (checkpoint.world) require(verify(*checkpoint.world), "every checkpoint verifies");
    }
    return true;
}

bool check_journal(const Journal& journal, std::optional<JournalRows>& rows) {
    const Result<TickRange> range = journal.ticks();
    if (!accepted(range)) {
        require(!accepted(journal.verify()), "a journal that cannot list its ticks is damaged");
        return false;
    }
    bool whole = accepted(journal.marks());
    std::vector<Tick> ticks;
    std::vector<Result<Snapshot>> read;
    for (const TickRange held : journal.ranges().value()) {
        for (Tick tick = held.first; tick < held.end && read.size() < most_ticks; ++tick) {
            read.push_back(mended_tick(journal, ticks.emplace_back(tick), rows));
            whole = check_info(journal, tick, read.back()) && whole;
            whole = accepted(read.back()) && whole;
        }
    }
    for (std::size_t i = read.size(); i-- > 0;) {
        // SQLite can refuse a broken page of its own once, and then read it.
        require(accepted(journal.at(ticks[i])) == static_cast<bool>(read[i]) || !rows,
                "a tick reads the same in any order");
        if (read[i]) require(verify(*read[i]), "every tick verifies");
    }
    // The last tick is enough: the fuzzer can end a journal anywhere.
    const auto last = std::find_if(read.rbegin(), read.rend(), accepted<Snapshot>);
    if (last != read.rend()) {
        check_world(**last);
        if (last + 1 != read.rend() && last[1]) check_step(*last[1], **last);
    }
    require(!accepted(journal.at(range->end)), "there is no tick after the last");
    const bool verified = accepted(journal.verify());
    require(whole || !verified, "all of a journal that verifies can be read");
    return verified;
}

} // namespace

bool run_journal(std::string_view input) {
    const test::Folder folder;
    const bool whole_file = input.starts_with("SQLite");
    folder.write("journal", whole_file ? input : empty_journal());
    std::optional<JournalRows> rows;
    if (!whole_file) rows.emplace(folder / "journal", input);
    const auto journal = Journal::open(folder / "journal", {.read_only = true, .limits = limits});
    return accepted(journal) && check_journal(*journal, rows);
}

Inputs journal_seeds() {
    const test::Folder folder;
    Inputs seeds;
    for (const Story& story : stories()) {
        const std::string name = std::to_string(seeds.size());
        record(folder / name, story);
        // Spoiled, so that the seed is accepted only if the repair works.
        if (!seeds.empty()) Sqlite(folder / name).run("UPDATE ticks SET hash = 0 WHERE tick = 2");
        seeds.push_back(rows_of(folder / name));
    }
    seeds.push_back(folder.read("0"));
    return seeds;
}

} // namespace fuzz
