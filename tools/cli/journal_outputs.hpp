// What the commands that write journals share.
#pragma once

#include "console.hpp"
#include "report.hpp"

namespace cli {

inline void require_file(const std::string& name) {
    if (name == "-") throw Trouble("a journal has to be a file; it cannot go to standard output");
}

inline void report_ticks(const std::string& done, stele::TickRange ticks, bool json) {
    json ? print_json(range_value(ticks)) : print(done + ' ' + to_string(ticks) + '\n');
}

} // namespace cli
