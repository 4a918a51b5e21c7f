// Small worlds that are told apart by a number, for tests of saving.
#pragma once

#include "support/catch.hpp"
#include "support/game.hpp"

namespace test {

inline stele::Schema clock_schema(std::uint32_t version = 0) {
    stele::Schema schema;
    schema.resource<Clock>("Clock").component<Position>("Position").set_version(version);
    return schema;
}

inline stele::Snapshot at_turn(std::uint32_t turn, const stele::Schema& schema = clock_schema()) {
    stele::World world(schema);
    world.spawn(Position{1, 2});
    world.edit_resource<Clock>().turn = turn;
    return world.snapshot();
}

template <class T> std::optional<stele::ErrorCode> code_of(const stele::Result<T>& result) {
    return result.has_value() ? std::nullopt : std::optional(result.error().code());
}

/// What a load gave: `turn 3`, `nothing`, or the error's message.
inline std::string told(const stele::Result<stele::Snapshot>& loaded) {
    if (loaded) return "turn " + to_string(*loaded->resource("Clock").find("turn"));
    return code_of(loaded) == stele::ErrorCode::not_found ? "nothing" : failure(loaded);
}

/// The same, or `turn 3 from a backup`.
inline std::string told(const stele::Result<stele::LoadedSlot>& loaded) {
    if (!loaded) return told(stele::Result<stele::Snapshot>(loaded.error()));
    return told(loaded->snapshot) + (loaded->damage ? " from a backup" : "");
}

inline void save_turns(stele::SaveSlots& slots, std::uint32_t first, std::uint32_t last,
                       const stele::Schema& schema = clock_schema()) {
    for (std::uint32_t turn = first; turn <= last; ++turn) {
        slots.save("a", at_turn(turn, schema)).value();
    }
}

using Texts = std::vector<std::string>;

inline Texts told(const std::vector<std::filesystem::path>& files,
                  const stele::FileOptions& options = {}) {
    Texts texts;
    texts.reserve(files.size());
    for (const std::filesystem::path& file : files) {
        texts.push_back(told(stele::load(file, options)));
    }
    return texts;
}

/// A temporary file or a lock.
inline bool is_leftover(const std::filesystem::path& file) {
    return file.extension() == ".tmp" || file.extension() == ".lock";
}

/// With the outcome of writing it, which `record` does not wait for.
inline stele::Result<void> record_now(stele::Journal& journal, const stele::Snapshot& snapshot) {
    const stele::Result<stele::Tick> tick = journal.record(snapshot);
    return tick ? journal.flush() : tick.error();
}

} // namespace test
