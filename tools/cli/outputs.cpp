#include "outputs.hpp"

#include "interrupts.hpp"

#include <stele/store.hpp>

#include <algorithm>
#include <cctype>

namespace cli {
namespace {

void refuse_tick(const std::string& name) {
    const std::optional<std::string> journal = journal_before_at(name);
    if (journal && is_journal(*journal)) {
        throw Trouble(name + ": a tick of a journal cannot be written; `stele record` appends one");
    }
}

std::string in_small_letters(std::string name) {
    std::ranges::transform(name, name.begin(), [](unsigned char letter) {
        return static_cast<char>(std::tolower(letter));
    });
    return name;
}

} // namespace

void write_world(const Source& source, const std::string& name, const stele::Limits& limits) {
    if (name == "-") return stele::stream_json(source.world, print);
    refuse_tick(name);
    const std::string lower = in_small_letters(name);
    const stele::FileKind form = lower.ends_with(".json")    ? stele::FileKind::json
                                 : lower.ends_with(".stele") ? stele::FileKind::binary
                                                             : source.form;
    must(stele::save_as(source.world, stele::utf8_path(name), form,
                        {.limits = limits, .file_system = &interruptible_files(), .threads = 0}));
}

void write_text(std::string_view text, const std::string& name, const stele::Limits& limits) {
    refuse_tick(name);
    if (in_small_letters(name).ends_with(".stele")) {
        throw Trouble(name + ": this output is not a world, so its name cannot end in .stele");
    }
    must(stele::save_text(text, stele::utf8_path(name),
                          {.limits = limits, .file_system = &interruptible_files()}));
}

void check_export_name(const std::string& name) {
    if (name == "-") throw Trouble("an export has to be a file; it cannot go to standard output");
    refuse_tick(name);
    const std::string lower = in_small_letters(name);
    for (const char* ending : {".json", ".stele", ".parquet", ".tsv"}) {
        if (!lower.ends_with(ending)) continue;
        throw Trouble(name + ": an export is a SQLite database, .csv or .jsonl, not a " + ending +
                      " file");
    }
}

} // namespace cli
