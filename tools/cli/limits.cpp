#include "limits.hpp"

#include "console.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <span>

namespace cli {
namespace {

struct NamedLimit {
    std::string_view name;
    std::uint64_t stele::Limits::*member;
};

constexpr std::array<NamedLimit, 7> named_limits{{
    {"max_file_bytes", &stele::Limits::max_file_bytes},
    {"max_bytes", &stele::Limits::max_bytes},
    {"max_entities", &stele::Limits::max_entities},
    {"max_index", &stele::Limits::max_index},
    {"max_depth", &stele::Limits::max_depth},
    {"max_types", &stele::Limits::max_types},
    {"max_schema_bytes", &stele::Limits::max_schema_bytes},
}};
static_assert(sizeof(stele::Limits) == named_limits.size() * sizeof(std::uint64_t),
              "every member of Limits needs a name here");

void apply_setting(std::string_view setting, stele::Limits& limits) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string_view::npos) {
        throw Trouble(
            fmt::format("--limit {}: write NAME=VALUE, such as max_index=50000000", setting));
    }
    const std::string_view name = setting.substr(0, equals);
    const std::span<const NamedLimit> known = named_limits;
    const auto found = std::ranges::find(known, name, &NamedLimit::name);
    if (found == known.end()) {
        throw Trouble(fmt::format("--limit {}: unknown limit \"{}\"; the limits are {}", setting,
                                  name, limit_names()));
    }
    const std::string_view text = setting.substr(equals + 1);
    const auto [end, error] =
        std::from_chars(text.data(), text.data() + text.size(), limits.*found->member);
    if (error != std::errc{} || end != text.data() + text.size()) {
        throw Trouble(
            fmt::format("--limit {}: \"{}\" is not a number from 0 to {}, in plain digits", setting,
                        text, UINT64_MAX));
    }
}

} // namespace

stele::Limits parse_limits(const std::vector<std::string>& settings) {
    stele::Limits limits;
    for (const std::string& setting : settings) apply_setting(setting, limits);
    return limits;
}

std::vector<std::string> limit_settings(const stele::Limits& limits) {
    std::vector<std::string> settings;
    for (const auto& [name, member] : named_limits) {
        if (limits.*member != stele::Limits().*member) {
            settings.push_back(fmt::format("{}={}", name, limits.*member));
        }
    }
    return settings;
}

std::string limit_names() {
    std::string names;
    for (const NamedLimit& limit : named_limits) {
        names += fmt::format("{}{}", names.empty() ? "" : ", ", limit.name);
    }
    return names;
}

std::string explain(const stele::Error& error) {
    const std::string& message = error.message();
    if (error.code() != stele::ErrorCode::limit) return message;
    for (const NamedLimit& limit : named_limits) {
        if (message.find(fmt::format("the limit {} is ", limit.name)) != std::string::npos) {
            return fmt::format("{}; raise it with --limit {}=N", message, limit.name);
        }
    }
    return message;
}

} // namespace cli
