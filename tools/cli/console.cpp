#include "console.hpp"

#include "terminal.hpp"

#include <stele/codec.hpp>
#include <stele/text.hpp>

#include <fmt/format.h>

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
    clear_progress_for_output();
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) output_failed();
}

void print_json(const stele::Value& value) {
    stele::stream_json(value, print);
    print("\n");
}

void complain(std::string_view message) {
    clear_progress();
    std::fflush(stdout);
    std::fputs(("stele: " + stele::printable(message) + '\n').c_str(), stderr);
}

void finish_output() {
    if (std::fflush(stdout) != 0) output_failed();
}

JsonList::JsonList(std::string_view key, const std::vector<stele::Value::Member>& before) {
    opening_ = "{";
    for (const auto& [name, value] : before) {
        opening_ += fmt::format("\"{}\": {}, ", name, stele::to_json(value));
    }
    opening_ += fmt::format("\"{}\": [", key);
}

void JsonList::add(const stele::Value& item) {
    print(std::exchange(opening_, ",") + "\n  " + stele::to_json(item));
}

void JsonList::finish(const std::vector<stele::Value::Member>& after) const {
    std::string closing = opening_ == "," ? "\n]" : opening_ + "]";
    for (const auto& [name, value] : after) {
        closing += fmt::format(", \"{}\": {}", name, stele::to_json(value));
    }
    print(closing + "}\n");
}

} // namespace cli
