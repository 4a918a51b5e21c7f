// The words of an engine's state, to and from its saved text and the library's own.
#include <stele/detail/engines.hpp>

#include "base/support.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <locale>
#include <random>
#include <sstream>

namespace stele::detail {
namespace {

struct NamedEngine {
    std::uint64_t fingerprint;
    std::string_view name;
};

constexpr std::array<NamedEngine, 9> named_engines{{
    {EngineState<std::minstd_rand0>::kind.fingerprint, "minstd_rand0"},
    {EngineState<std::minstd_rand>::kind.fingerprint, "minstd_rand"},
    {EngineState<std::mt19937>::kind.fingerprint, "mt19937"},
    {EngineState<std::mt19937_64>::kind.fingerprint, "mt19937_64"},
    {EngineState<std::ranlux24_base>::kind.fingerprint, "ranlux24_base"},
    {EngineState<std::ranlux48_base>::kind.fingerprint, "ranlux48_base"},
    {EngineState<std::ranlux24>::kind.fingerprint, "ranlux24"},
    {EngineState<std::ranlux48>::kind.fingerprint, "ranlux48"},
    {EngineState<std::knuth_b>::kind.fingerprint, "knuth_b"},
}};

std::string engine_name(const EngineKind& kind) {
    const auto found =
        std::ranges::find(named_engines, kind.fingerprint, &NamedEngine::fingerprint);
    if (found != named_engines.end()) return std::string(found->name);
    return "engine_" + to_hex(kind.fingerprint);
}

std::size_t bytes_per_word(const EngineKind& kind) {
    return (static_cast<std::size_t>(std::bit_width(kind.greatest)) + 7) / 8;
}

constexpr std::string_view hex_digits = "0123456789abcdef";

constexpr auto hex_of_byte = [] {
    std::array<std::array<char, 2>, 256> pairs{};
    for (std::size_t i = 0; i < 256; ++i) pairs[i] = {hex_digits[i / 16], hex_digits[i % 16]};
    return pairs;
}();

/// 16 for what is no digit.
constexpr auto value_of_digit = [] {
    std::array<std::uint8_t, 256> values{};
    values.fill(16);
    for (std::uint8_t i = 0; i < 16; ++i) values[static_cast<unsigned char>(hex_digits[i])] = i;
    return values;
}();

/// The game's locale could put separators between digits.
std::stringstream plain_stream() {
    std::stringstream stream;
    stream.imbue(std::locale::classic());
    return stream;
}

std::vector<std::uint64_t> printed_numbers(PrintEngine print) {
    std::stringstream stream = plain_stream();
    print(stream);
    std::vector<std::uint64_t> numbers(1);
    for (const char letter : stream.str()) {
        if (letter == ' ') {
            numbers.push_back(0);
        } else {
            numbers.back() = numbers.back() * 10 + static_cast<std::uint64_t>(letter - '0');
        }
    }
    return numbers;
}

} // namespace

std::string engine_text(const EngineKind& kind, EngineWords words) {
    const std::size_t bytes = bytes_per_word(kind);
    std::string text = engine_name(kind) + ':';
    const std::size_t start = text.size();
    text.resize(start + words.size() * bytes * 2);
    char* next = &text[start];
    for (const std::uint64_t word : words) {
        for (std::size_t i = bytes; i-- > 0; next += 2) {
            std::memcpy(next, hex_of_byte[word >> (8 * i) & 0xFF].data(), 2);
        }
    }
    return text;
}

Result<void> read_engine_text(const EngineKind& kind, std::string_view text, EngineWords words,
                              FunctionRef<bool()> load) {
    const std::string name = engine_name(kind);
    if (const std::string_view given = text.substr(0, text.find(':')); given != name) {
        return invalid("expected the state of the random engine ", name, ", found ",
                       given.size() == text.size() ? "" : "that of ", quote(given),
                       "; if the field had another type when this was saved, add a migration that "
                       "gives it a new state, or \"\" for the default one");
    }
    text.remove_prefix(std::min(name.size() + 1, text.size()));
    const std::size_t digits = bytes_per_word(kind) * 2;
    if (text.size() != words.size() * digits) {
        return invalid("the state of the random engine ", name, " has ", words.size() * digits,
                       " digits, but this has ", text.size());
    }
    for (std::uint64_t& word : words) {
        std::uint64_t number = 0;
        for (const char digit : text.substr(0, digits)) {
            const std::uint8_t value = value_of_digit[static_cast<unsigned char>(digit)];
            if (value == 16) {
                return invalid("the state of the random engine ", name, " has ", quote({&digit, 1}),
                               ", which is not one of 0-9 and a-f");
            }
            number = number << 4 | value;
        }
        word = number;
        text.remove_prefix(digits);
    }
    if (!load()) return invalid("the random engine ", name, " can never be in this state");
    return {};
}

bool all_within(EngineWords words, std::uint64_t least, std::uint64_t greatest) {
    return std::ranges::all_of(
        words, [&](std::uint64_t word) { return word >= least && word <= greatest; });
}

void last_printed(PrintEngine print, EngineWords words) {
    const std::vector<std::uint64_t> numbers = printed_numbers(print);
    std::ranges::copy(std::span(numbers).last(words.size()), words.begin());
}

// libstdc++ prints the values of a subtract-with-carry engine as they lie in its ring, and adds
// where the oldest is. The other libraries start with the oldest, as the standard asks.

void printed_lags(PrintEngine print, EngineWords words) {
    const std::vector<std::uint64_t> numbers = printed_numbers(print);
    const std::size_t lag = words.size() - 1;
    const auto oldest =
        static_cast<std::size_t>(numbers.size() > words.size() ? numbers.back() : 0);
    for (std::size_t i = 0; i < lag; ++i) words[i] = numbers[(oldest + i) % lag];
    words[lag] = numbers[lag];
}

bool scan_engine(PrintEngine print_base, EngineWords words, FunctionRef<void(std::istream&)> scan) {
    std::stringstream stream = plain_stream();
    print_base(stream);
    for (const std::uint64_t word : words) stream << ' ' << word;
    // This is where the oldest value is, if the engine asks.
    stream << " 0";
    scan(stream);
    return !stream.fail();
}

} // namespace stele::detail
