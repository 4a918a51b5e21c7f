#include "options.hpp"

#include <stele/text.hpp>

#include <charconv>

namespace hunt {

const char* const usage = R"(usage: hunt [OPTION]...
  --until TICK          play until the clock reads this (1000)
  --seed N              of a new game (1)
  --moves KEYS          the player's keys, of w, a, s, d and . for none; each is held for 30 ticks,
                        and they repeat (ddwwaass)
  --load FILE           go on from this save
  --save FILE           save at the end
  --record JOURNAL      append every tick and its input
  --inputs-only         record each tick's input and hash, and the world only every 600 ticks
  --checkpoints KEEP    what is recorded of them: off, hashes or worlds (hashes; off with
                        --inputs-only, and worlds with --expand)
  --keep-last N         drop older ticks from the journal, as a flight recorder does
  --bug                 draw one random number from a generator outside the world
  --escape              let one system put predators outside the field
  --sync-test           play each tick in a second world too, and stop if the two differ
  --resimulate JOURNAL  play a recording's inputs instead, and stop if the game differs from it
  --expand JOURNAL      play a recording's inputs instead, into the new full journal of --record
  --from TICK           where those two start; they end at --until, or with the recording
The exit status is 1 for a difference, and 2 for trouble or for what could not be judged.
)";

namespace {

bool parse_number(std::string_view text, std::uint64_t& number) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc{} && end == text.data() + text.size();
}

bool parse_switch(std::string_view name, Options& options) {
    for (const auto& [known, set] : {std::pair("--bug", &options.bug),
                                     {"--escape", &options.escape},
                                     {"--sync-test", &options.sync_test},
                                     {"--inputs-only", &options.inputs_only},
                                     {"--help", &options.help}}) {
        if (name == known) return *set = true;
    }
    return false;
}

bool parse_checkpoints(std::string_view value, Options& options) {
    for (const auto& [known, keep] : {std::pair("off", stele::Checkpoints::off),
                                      {"hashes", stele::Checkpoints::hashes},
                                      {"worlds", stele::Checkpoints::worlds}}) {
        if (value != known) continue;
        options.checkpoints = keep;
        return true;
    }
    return false;
}

bool parse_option(std::string_view name, std::string_view value, Options& options) {
    if (name == "--until") {
        return parse_number(value, options.until.emplace()) && options.until <= UINT32_MAX;
    }
    if (name == "--from") return parse_number(value, options.from);
    if (name == "--seed") return parse_number(value, options.seed);
    if (name == "--keep-last") return parse_number(value, options.keep_last);
    if (name == "--checkpoints") return parse_checkpoints(value, options);
    if (name == "--moves" && value.find_first_not_of("wasd.") != std::string_view::npos) {
        return false;
    }
    for (const auto& [known, text] : {std::pair("--load", &options.load),
                                      {"--save", &options.save},
                                      {"--record", &options.record},
                                      {"--resimulate", &options.resimulate},
                                      {"--expand", &options.expand},
                                      {"--moves", &options.moves}}) {
        if (name == known) return !(*text = value).empty();
    }
    return false;
}

/// What is wrong with the options taken together, or null.
const char* contradiction(const Options& options) {
    const bool expands = !options.expand.empty();
    if (expands && (options.inputs_only || !options.resimulate.empty())) {
        return "--expand cannot go with --inputs-only or --resimulate";
    }
    if ((expands || options.inputs_only) && options.record.empty()) {
        return "--expand and --inputs-only need --record";
    }
    if (options.from != 0 && !expands && options.resimulate.empty()) {
        return "--from needs --expand or --resimulate";
    }
    return nullptr;
}

} // namespace

stele::Result<Options> parse_options(std::span<char* const> words) {
    Options options;
    for (std::size_t i = 0; i < words.size(); ++i) {
        if (parse_switch(words[i], options)) continue;
        if (i + 1 == words.size() || !parse_option(words[i], words[i + 1], options)) {
            return stele::Error(stele::ErrorCode::invalid,
                                "bad option or value: " + stele::printable(words[i]));
        }
        ++i;
    }
    if (const char* problem = contradiction(options)) {
        return stele::Error(stele::ErrorCode::invalid, problem);
    }
    return options;
}

} // namespace hunt
