// `from_json`. An input is the text.
#include "fuzz/promises.hpp"
#include "fuzz/stories.hpp"
#include "fuzz/targets.hpp"

namespace fuzz {

using namespace stele;

bool run_json(std::string_view input) {
    const Result<Snapshot> read = from_json(input, limits);
    if (!accepted(read)) return false;
    check_world(*read);
    return true;
}

Inputs json_seeds() {
    std::string utf16 = "\xFF\xFE";
    for (const char letter : "/* A comment */" + to_json(Snapshot())) utf16 += {letter, '\0'};
    Inputs seeds = written_worlds();
    seeds.push_back(utf16);
    for (const Story& story : stories()) seeds.push_back(to_json(story.back()));
    return seeds;
}

} // namespace fuzz
