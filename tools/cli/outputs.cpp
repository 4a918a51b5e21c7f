#include "outputs.hpp"

#include <stele/store.hpp>

#include <algorithm>
#include <cctype>

namespace cli {

void write_world(const Source& source, const std::string& name, const stele::Limits& limits) {
    if (name == "-") return print(stele::to_json(source.world));
    const std::optional<std::string> journal = journal_before_at(name);
    if (journal && is_journal(*journal)) {
        throw Trouble(name + ": a tick of a journal cannot be written; `stele record` appends one");
    }
    std::string lower = name;
    std::ranges::transform(lower, lower.begin(), [](unsigned char letter) {
        return static_cast<char>(std::tolower(letter));
    });
    const stele::FileKind form = lower.ends_with(".json")    ? stele::FileKind::json
                                 : lower.ends_with(".stele") ? stele::FileKind::binary
                                                             : source.form;
    must(stele::save_as(source.world, stele::utf8_path(name), form,
                        {.limits = limits, .threads = 0}));
}

} // namespace cli
