#include "sql/names.hpp"

#include "types/support.hpp"

#include <map>

namespace stele::detail {

std::string folded(std::string_view name) {
    std::string out(name);
    for (char& letter : out) {
        if (letter >= 'A' && letter <= 'Z') letter |= 0x20;
    }
    return out;
}

std::string sql_name(std::string_view name) {
    std::string out = "\"";
    for (const char letter : name) out.append(letter == '"' ? 2 : 1, letter);
    return out + '"';
}

void make_distinct(const std::vector<std::string*>& names) {
    // For each name in use, the last number that was tried after it.
    std::map<std::string, std::size_t> taken;
    std::vector<std::string*> repeated;
    for (std::string* name : names) {
        if (!taken.emplace(folded(*name), 1).second) repeated.push_back(name);
    }
    for (std::string* name : repeated) {
        const std::string stem = *name;
        std::size_t& number = taken[folded(stem)];
        do {
            *name = cat(stem, "_", ++number);
        } while (!taken.emplace(folded(*name), 1).second);
    }
}

} // namespace stele::detail
