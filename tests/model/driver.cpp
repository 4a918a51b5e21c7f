#include "model/driver.hpp"

#include "model/compare.hpp"

#include <algorithm>
#include <stdexcept>

namespace model {
namespace {

std::string note_text(const std::vector<Note>& trace, std::size_t at) {
    if (at == trace.size()) return "nothing more";
    const auto [what, value, is_entity] = trace[at];
    const Entity entity(static_cast<std::uint32_t>(value >> 32), static_cast<std::uint32_t>(value));
    return std::string(what) + ' ' +
           (is_entity ? to_string(entity) : std::to_string(static_cast<std::int64_t>(value)));
}

/// Up to `end`.
std::string last_notes(const std::vector<Note>& trace, std::size_t end) {
    std::string text;
    for (std::size_t i = end - std::min<std::size_t>(end, 40); i < end; ++i) {
        text += (text.empty() ? "\n  after: " : "; ") + note_text(trace, i);
    }
    return text;
}

std::size_t agreed(const Player& real, const Player& naive) {
    return static_cast<std::size_t>(std::ranges::mismatch(real.trace(), naive.trace()).in1 -
                                    real.trace().begin());
}

void compare_traces(const Player& real, const Player& naive) {
    if (real.trace() == naive.trace()) return;
    const std::size_t at = agreed(real, naive);
    std::string problem = "the world gave " + note_text(real.trace(), at) + ", the model " +
                          note_text(naive.trace(), at);
    if (!real.refusal().empty()) problem += "\n  the world's last UsageError: " + real.refusal();
    throw std::runtime_error(problem);
}

void tally_sizes(const State& state, Tally& tally) {
    const auto count = [&](const char* name, bool reached) {
        ++tally[name].ran;
        if (reached) ++tally[name].effective;
    };
    std::size_t rows = 0;
    std::size_t targets = 0;
    std::size_t sources = 0;
    for (const auto& [types, table] : state.tables[primary]) rows = std::max(rows, table.size());
    for (const auto& [entity, record] : state.records) {
        for (const Type type : relations) {
            targets = std::max(targets, record.targets[type].size());
            sources = std::max(sources, record.sources[type].size());
        }
    }
    count("a table of three pages", rows > 2048);
    count("more than 64 targets", targets > 64);
    count("more than 64 sources", sources > 64);
}

} // namespace

std::vector<std::string> Totals::idle() const {
    std::vector<std::string> names;
    for (const auto& [name, count] : tally) {
        if (count.effective == 0) names.push_back(name);
    }
    return names;
}

std::string play(std::uint32_t seed, const std::filesystem::path& folder, Totals& totals) {
    const Setup setup(seed);
    Real real(setup, folder);
    Naive naive(setup);
    Player of_real(setup, real);
    Player of_naive(setup, naive);
    const std::size_t steps = setup.roomy ? 200 : 600;
    for (std::size_t step = 0; step < steps; ++step) {
        try {
            of_naive.step();
            of_real.step();
            compare_traces(of_real, of_naive);
            compare(real, naive);
            // Not after every step, so that changes also pile up between look-ups.
            if (step % 7 == 0 || of_naive.operation().starts_with("restore")) {
                compare_indexes(setup, real, naive);
            }
        } catch (const std::exception& error) {
            return "seed " + std::to_string(seed) + ", step " + std::to_string(step) + " (" +
                   std::string(of_naive.operation()) + "): " + error.what() +
                   last_notes(of_real.trace(), agreed(of_real, of_naive));
        }
        if (step % 20 == 0) tally_sizes(naive.state(), totals.tally);
    }
    totals.steps += steps;
    totals.operations += of_real.operations();
    of_real.add_to(totals.tally);
    return {};
}

} // namespace model
