// What the words on the command line name.
#pragma once

#include "console.hpp"
#include "grammar.hpp"

#include <stele/codec.hpp>
#include <stele/journal.hpp>

namespace cli {

/// Whether `name` is a whole journal, and not one tick of one.
bool is_journal(const std::string& name);
/// It warns on standard error of a flaw in the file.
stele::Journal read_journal(const std::string& name, const stele::Limits& limits);
/// The same with no warning of a flaw, for a command that reports that itself.
stele::Journal read_journal_quietly(const std::string& name, const stele::Limits& limits);

/// `name` is for the error if it has no ticks.
stele::Snapshot last_world(const stele::Journal& journal, const std::string& name);

/// A file of either form, `-`, a journal's last tick, or `JOURNAL@` and a tick, a mark or
/// `TICK:CHECKPOINT`.
stele::Snapshot read_world(const std::string& name, const stele::Limits& limits);

struct Source {
    stele::Snapshot world;
    /// `binary` for a journal's tick.
    stele::FileKind form;
};
/// The same, with the form that it was in.
Source read_source(const std::string& name, const stele::Limits& limits);

/// `name` is for errors.
Source parse_source(std::string_view text, const std::string& name, const stele::Limits& limits);

/// A file or `-`. Of one that is neither JSON nor a save, only the first megabyte.
std::string read_text(const std::string& name, const stele::Limits& limits);

std::string shown_name(const std::string& name);

/// As `must`, for a result that does not name its file.
template <class T> T must_in(const std::string& name, stele::Result<T> result) {
    if (!result) throw Trouble(explain(result.error().within(shown_name(name))));
    return std::move(result).value();
}

inline constexpr std::string_view entt_prefix = "entt:";
/// Of `entt:N`, where N is the number that an EnTT registry has for it. Nothing for any other text,
/// or if the world is not of a registry.
std::optional<stele::Entity> entt_entity(std::string_view text, const stele::Snapshot& world);

/// One by its id, or all that have this name, in any of the worlds.
stele::Result<std::vector<stele::Entity>>
find_entities(const std::string& text, std::initializer_list<const stele::Snapshot*> worlds);

/// Standard input can be only one of them.
void check_standard_input(const std::vector<std::string>& names);

/// The file of `JOURNAL@...`, unless the whole name is a file's.
std::optional<std::string> journal_before_at(const std::string& name);

/// Nothing unless it is all digits and fits.
std::optional<std::uint64_t> parse_number(std::string_view text);
/// A number, which the journal need not hold, or a mark.
stele::Tick find_tick(const stele::Journal& journal, std::string_view text);
/// What `--from`, `--to` and `--last` choose. A tick that they name must be there if `strict`.
stele::TickRange chosen_ticks(const stele::Journal& journal, const RangeArguments& range,
                              bool strict = true);

/// The last tick that has a stored world. If none has, or one on the way is damaged, it is a tick
/// whose error says so.
stele::Tick last_stored_tick(const stele::Journal& journal);

/// Damage to them does not stop a command, but makes its exit status 2.
std::optional<std::vector<stele::TickMark>> marks_or_complaint(const stele::Journal& journal);

double parse_tolerance(std::string_view text);

} // namespace cli
