// What the tests of playing back share.
#pragma once

#include "support/folder.hpp"
#include "support/saves.hpp"
#include "world/fixture.hpp"

#include <sqlite3.h>

namespace test::playback {

using stele::Checkpoints;
using stele::ErrorCode;
using stele::Journal;
using stele::JournalCursor;
using stele::Step;
using stele::Tick;
using stele::TickRange;
using Ranges = std::vector<TickRange>;
using Marks = std::vector<stele::TickMark>;

/// Runs statements behind the library's back, and returns the last row as text.
inline Texts sql(const std::filesystem::path& path, const std::string& statements) {
    Texts row;
    const auto keep = [](void* out, int count, char** columns, char**) {
        static_cast<Texts*>(out)->assign(columns, columns + count);
        return 0;
    };
    sqlite3* database = nullptr;
    sqlite3_open(path.c_str(), &database);
    const int status = sqlite3_exec(database, statements.c_str(), keep, &row, nullptr);
    sqlite3_close(database);
    REQUIRE(status == SQLITE_OK);
    return row;
}

} // namespace test::playback
