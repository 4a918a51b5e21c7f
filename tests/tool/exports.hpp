#pragma once

#include "tool/files.hpp"

#include <sqlite3.h>

namespace test::tool::exports {

struct Exports : Files {
    /// As any other program would: each row's values between bars.
    std::string select(const std::string& file, const std::string& query) const {
        sqlite3* database = nullptr;
        sqlite3_open((*this / file).c_str(), &database);
        std::string out;
        const auto add = [](void* to, int count, char** values, char**) {
            for (int i = 0; i < count; ++i) {
                *static_cast<std::string*>(to) +=
                    std::string(values[i] == nullptr ? "" : values[i]) +
                    (i + 1 < count ? '|' : '\n');
            }
            return 0;
        };
        if (sqlite3_exec(database, query.c_str(), add, &out, nullptr) != SQLITE_OK) {
            out = sqlite3_errmsg(database);
        }
        sqlite3_close(database);
        return out;
    }
};

} // namespace test::tool::exports
