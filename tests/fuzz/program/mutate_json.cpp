#include "fuzz/program/mutate.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace fuzz {
namespace {

// clang-format off
constexpr std::array odd_values{
    "null", "true", "false", "0", "1", "-1", "255", "1025", "4097", "1e6", "4294967295", "-0.0", "1e19",
    "0.1", "1e-320", "[]", "{}", "[null]", R"("")", R"("nan")", R"("main")", R"("a\u001b")", R"("1v0")",
    R"("1v1")", R"("2v0")", R"("3v0")", R"("1024v0")", R"("65536v0")", R"("65537v0")",
    R"("4v4294967294")", R"("4v4294967295")", R"("bool")", R"("u8")", R"("i64")", R"("f32")",
    R"("string")", R"("entity")", R"("ignore")", R"("cascade")", R"({"struct":[]})", R"({"enum":[]})"};

/// The old value goes in place of the `@`.
constexpr std::array wrappers{
    "[@]", R"({"list":@})", R"({"list":@,"set":true})", R"({"optional":@})", R"({"array":@,"size":2})",
    R"({"array":@,"size":1025})", R"({"map":@,"key":"u8"})", R"({"map":"u8","key":@})",
    R"({"struct":[{"name":"z","type":@}]})", R"({"variant":[{"name":"z","type":@}]})"};
// clang-format on

/// A member or an element.
struct Item {
    /// With its colon. Of an element, empty and just before the value.
    std::string_view key;
    std::string_view value;
};

/// Makes what it can of text that is not JSON.
std::vector<Item> items_of(std::string_view text) {
    std::vector<Item> items;
    std::vector<std::size_t> starts;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        if (letter == '"') at = std::min(text.find('"', at + 1), text.size());
        if (letter == '{' || letter == '[') starts.push_back(at + 1);
        if (starts.empty() || (letter != ',' && letter != '}' && letter != ']')) continue;
        std::string_view item = text.substr(starts.back(), at - starts.back());
        item.remove_prefix(std::min(item.find_first_not_of(" \n"), item.size()));
        const std::size_t colon = item.starts_with('"') ? item.find("\":") : std::string_view::npos;
        const std::size_t key = colon == std::string_view::npos ? 0 : colon + 2;
        if (!item.empty()) items.push_back({item.substr(0, key), item.substr(key)});
        starts.back() = at + 1;
        if (letter != ',') starts.pop_back();
    }
    return items;
}

} // namespace

std::string mutate_json(std::string_view input, std::minstd_rand& random) {
    std::vector<Item> items = items_of(input);
    if (items.empty()) return std::string(input);
    const auto any = [&](const auto& list) { return list[random() % list.size()]; };
    const Item item = any(items);
    const Item stranger = any(items);
    std::erase_if(items, [&](const Item& other) { return other.key != item.key; });

    const std::string key(item.key);
    const std::string value(item.value);
    const auto at = static_cast<std::size_t>(item.key.data() - input.data());
    const std::size_t size = key.size() + value.size();
    std::string text(input);
    const auto put = [&](const std::string& made) { return text.replace(at, size, made); };
    switch (random() % 8) {
    case 0: return text.erase(at, text[at + size] == ',' ? size + 1 : size);
    case 1: return text.insert(at, std::string(stranger.key).append(stranger.value) + ',');
    case 2: return text.insert(at, key + value + ',');
    case 3: return put(key + std::string(stranger.value));
    case 4: return put(key + any(odd_values));
    case 5: {
        std::string wrapper = any(wrappers);
        return put(key + wrapper.replace(wrapper.find('@'), 1, value));
    }
    default: return put(key + std::string(any(items).value));
    }
}

} // namespace fuzz
