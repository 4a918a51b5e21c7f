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

bool write_all(std::FILE* stream, std::string_view text) {
    for (std::size_t at = 0; at < text.size(); at += largest_write) {
        const std::string_view piece = text.substr(at, largest_write);
        if (std::fwrite(piece.data(), 1, piece.size(), stream) != piece.size()) return false;
    }
    return true;
}

} // namespace

void print(std::string_view text) {
    clear_progress_for_output();
    if (!write_all(stdout, text)) output_failed();
}

void print_to_error(std::string_view text) { write_all(stderr, text); }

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
