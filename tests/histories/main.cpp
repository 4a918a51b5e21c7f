// Random histories of a level in git: stele_histories [COUNT [FIRST_SEED]]
#include "histories/team.hpp"

#include <iostream>

int main(int count, char** arguments) try {
    const auto number = [&](int at, std::uint32_t otherwise) {
        return at < count ? static_cast<std::uint32_t>(std::stoul(arguments[at])) : otherwise;
    };
    const std::uint32_t histories = number(1, 1000);
    const std::uint32_t first = number(2, 0);
    histories::Totals totals;
    for (std::uint32_t seed = first; seed - first < histories; ++seed) {
        if (const std::string failure = histories::play(seed, totals); !failure.empty()) {
            std::cout << failure << "\nTo play that seed alone: tools/dev histories 1 " << seed
                      << '\n';
            return 1;
        }
    }
    std::cout << "Git and the model agreed on " << histories << " histories.\n";
    for (const auto& [what, times] : totals) std::cout << "  " << times << ' ' << what << '\n';
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << "\nusage: stele_histories [COUNT [FIRST_SEED]]\n";
    return 2;
}
