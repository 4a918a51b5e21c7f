// The model test, seed after seed: stele_soak [OPERATIONS [FIRST_SEED]]
#include "model/driver.hpp"
#include "support/folder.hpp"

#include <charconv>
#include <iostream>

namespace {

template <class Number> bool parse(std::string_view text, Number& number) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size();
}

int soak(std::uint64_t operations, std::uint32_t seed) {
    constexpr std::uint64_t report_every = 250'000;
    const test::Folder folder;
    model::Totals totals;
    for (std::uint64_t reports = 0; totals.operations < operations; ++seed) {
        if (const std::string failure = model::play(seed, folder / "", totals); !failure.empty()) {
            std::cout << failure << "\nTo play that seed alone: tools/dev soak 1 " << seed << '\n';
            return 1;
        }
        if (totals.operations / report_every == reports) continue;
        reports = totals.operations / report_every;
        std::cout << totals.operations << " operations, up to seed " << seed << std::endl;
    }
    std::cout << "The world and the model agreed on " << totals.operations << " operations in "
              << totals.steps << " steps.\n";
    for (const std::string& name : totals.idle()) {
        std::cout << "Never had an effect: " << name << '\n';
    }
    return 0;
}

} // namespace

int main(int count, char** arguments) try {
    std::uint64_t operations = 10'000'000;
    std::uint32_t seed = 0;
    if (count > 3 || (count > 1 && !parse(arguments[1], operations)) ||
        (count > 2 && !parse(arguments[2], seed))) {
        std::cerr << "usage: stele_soak [OPERATIONS [FIRST_SEED]]\n";
        return 2;
    }
    return soak(operations, seed);
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
