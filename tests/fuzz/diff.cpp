// `changes_from_json`, then `patch`. An input is the text.
#include "fuzz/promises.hpp"
#include "fuzz/stories.hpp"
#include "fuzz/targets.hpp"

namespace fuzz {

using namespace stele;

bool run_diff(std::string_view input) {
    const auto read = changes_from_json(input, limits);
    if (!accepted(read)) return false;
    check_changes(*read);
    for (const Story& story : stories()) {
        // Whatever it is applied to is verified, so all that can go wrong is a crash or a bad
        // error.
        accepted(patch(story.front(), *read, {.limits = limits}));
        accepted(patch(story.back(), *read, {.reverse = true, .limits = limits}));
    }
    return true;
}

Inputs diff_seeds() {
    Inputs seeds;
    for (const Story& story : stories()) {
        for (std::size_t i = 1; i < story.size(); ++i) {
            seeds.push_back(to_json(diff(story[i - 1], story[i])));
        }
    }
    return seeds;
}

} // namespace fuzz
