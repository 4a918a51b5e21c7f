// What the tests of faults, kills and damage share.
#pragma once

#include "journal/faulty_disk.hpp"
#include "support/folder.hpp"
#include "support/saves.hpp"

#include <sqlite3.h>
#include <unistd.h>

#include <random>

namespace test::faulty {

namespace fs = std::filesystem;
using stele::ErrorCode;
using stele::Journal;
using stele::Result;
using stele::Snapshot;
using stele::Tick;
using stele::TickRange;
using Ranges = std::vector<TickRange>;

#ifdef STELE_SANITIZED
inline constexpr bool thinned = true;
#else
inline constexpr bool thinned = false;
#endif

inline stele::JournalOptions with_append(stele::JournalOptions options) {
    options.existing = stele::ExistingTicks::append;
    return options;
}

inline const stele::JournalOptions appending = with_append({});

/// A file that release 1.0 wrote.
inline fs::path version_1(const std::string& name) {
    return fs::path(STELE_TESTS) / "formats/v1" / name;
}

inline const std::string fine = failure(Result<void>());

/// Successive worlds of a game, whose chains of deltas are a few ticks long.
inline std::vector<Snapshot> play_worlds(std::size_t count, std::size_t entities,
                                         std::size_t changes = 0) {
    if (changes == 0) changes = entities / 8;
    std::mt19937 random(1);
    stele::World world(clock_schema());
    const Entities all = world.spawn_many(entities, Position{});
    std::vector<Snapshot> worlds;
    while (worlds.size() < count) {
        for (std::size_t i = 0; i < (worlds.empty() ? entities * 3 : changes); ++i) {
            world.edit<Position>(all[random() % entities])->x = static_cast<float>(random());
        }
        worlds.push_back(world.snapshot());
    }
    return worlds;
}

inline const Snapshot& world_at(std::uint64_t turn) {
    static const std::vector<Snapshot> worlds = play_worlds(101, 40);
    return worlds[turn % worlds.size()];
}

inline bool is_stray(const std::string& name) { return name.find(".stray") != std::string::npos; }

inline std::map<std::string, std::string> files_of(const Folder& folder) {
    std::map<std::string, std::string> files;
    for (const std::string& name : folder.names()) files[name] = folder.read(name);
    return files;
}

inline std::map<Tick, std::uint64_t> hashes_of(const Journal& journal) {
    std::map<Tick, std::uint64_t> hashes;
    const Ranges ranges = *journal.ranges();
    for (const TickRange range : ranges) {
        for (Tick tick = range.first; tick < range.end; ++tick) {
            hashes[tick] = journal.info(tick)->hash;
        }
    }
    return hashes;
}

/// A connection of another program's.
class Sql {
  public:
    explicit Sql(const fs::path& path) { sqlite3_open(path.c_str(), &database_); }
    Sql(const Sql&) = delete;
    Sql& operator=(const Sql&) = delete;
    ~Sql() { sqlite3_close(database_); }

    /// The values that it gives, each followed by a space; or the error.
    std::string operator()(const std::string& sql) const {
        std::string all;
        const auto add = [](void* to, int count, char** values, char**) {
            for (const char* value : std::span(values, static_cast<std::size_t>(count))) {
                static_cast<std::string*>(to)->append(value == nullptr ? "" : value) += ' ';
            }
            return 0;
        };
        if (sqlite3_exec(database_, sql.c_str(), add, &all, nullptr) == SQLITE_OK) return all;
        return std::string("error: ") + sqlite3_errmsg(database_);
    }

  private:
    sqlite3* database_ = nullptr;
};

/// A journal's place, in memory if there is such a folder.
struct Run {
    Folder folder = access("/dev/shm", W_OK) == 0 ? Folder("/dev/shm") : Folder();
    fs::path path = folder / "run";

    [[nodiscard]] Journal reader() const { return *Journal::open(path, {.read_only = true}); }

    /// Records `world_at` each of the next ticks.
    static void record(Journal& journal, std::size_t count) {
        while (count-- != 0) (void)journal.record(world_at(journal.status().next)).value();
    }

    /// With ticks 0 to 4; or in version 1, with ticks of another game up to 126.
    void make_closed(bool old) const {
        if (old) {
            fs::copy_file(version_1("run.journal"), path);
            return;
        }
        Journal journal = *Journal::open(path);
        record(journal, 5);
        journal.close().value();
    }

    /// That it verifies, and holds `world_at` just these ticks.
    void require_holds(const Ranges& ranges) const {
        const Journal journal = reader();
        REQUIRE(failure(journal.verify()) == fine);
        REQUIRE(to_string(*journal.ranges()) == to_string(ranges));
        for (const TickRange range : ranges) {
            for (Tick tick = range.first; tick < range.end; ++tick) {
                REQUIRE(journal.info(tick)->hash == world_at(tick).hash());
            }
        }
    }
};

/// A journal of version 1, as it was closed or as a crash left it.
struct OldRun : Run {
    std::map<Tick, std::uint64_t> hashes;

    explicit OldRun(bool crashed) {
        fs::copy_file(version_1(crashed ? "crashed.journal" : "run.journal"), path);
        if (crashed) fs::copy_file(version_1("crashed.journal-wal"), folder / "run-wal");
        hashes = hashes_of(reader());
    }

    /// Migrates it, and adds a tick.
    [[nodiscard]] Result<void> go_on() const {
        Result<Journal> journal = Journal::open(path, with_append({.queue_bytes = 0}));
        if (!journal) return journal.error();
        (void)journal->record(world_at(0));
        return journal->close();
    }

    /// That it has lost nothing, and can still be migrated.
    void check(bool went_on) const {
        REQUIRE(failure(reader().verify()) == fine);
        auto found = hashes_of(reader());
        if (went_on || found.size() > hashes.size()) {
            REQUIRE(found.extract(std::prev(found.end())).mapped() == world_at(0).hash());
        }
        REQUIRE(found == hashes);
        REQUIRE(failure(go_on()) == fine);
        REQUIRE(folder.names() == Texts{"run"});
    }
};

/// Calls `attempt(after)` for each operation in turn, until it says that the fault was not
/// reached. Returns how many there were.
template <class Attempt> std::size_t at_each_operation(Fault fault, const Attempt& attempt) {
    const std::size_t stride = thinned && fault != Fault::power_cut ? 7 : 1;
    for (std::size_t after = 0;; after += stride) {
        CAPTURE(fault, after);
        if (!attempt(after)) return after;
    }
}

} // namespace test::faulty
