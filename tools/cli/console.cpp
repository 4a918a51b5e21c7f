#include "console.hpp"

#include <stele/text.hpp>

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace cli {
namespace {

[[noreturn]] void output_failed() {
    throw Trouble("standard output: cannot write: " + std::generic_category().message(errno));
}

} // namespace

void print(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) output_failed();
}

void complain(std::string_view message) {
    std::fflush(stdout);
    std::fputs(fmt::format("stele: {}\n", stele::printable(message)).c_str(), stderr);
}

void finish_output() {
    if (std::fflush(stdout) != 0) output_failed();
}

JsonList::JsonList(std::string_view key) { print(fmt::format("{{\"{}\": [", key)); }

void JsonList::add(const stele::Value& item) {
    print((empty_ ? "\n  " : ",\n  ") + stele::to_json(item));
    empty_ = false;
}

void JsonList::finish() const { print(empty_ ? "]}\n" : "\n]}\n"); }

} // namespace cli
