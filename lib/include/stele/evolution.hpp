/// @file
/// Options and reports for loading a save whose types differ from the game's.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace stele {

/// What a load does with a saved type that the schema neither declares nor lists as removed.
enum class Unknown : std::uint8_t {
    /// The world keeps the type's values, hidden from the game, and saves them again at their
    /// original version.
    carry,
    /// The type's values are discarded.
    drop,
    /// The load fails if the save has a value of the type. Two kinds of type are carried instead:
    /// the types of a module that is switched off, and types that the world was told to carry
    /// earlier.
    refuse,
};

/// Lists what a load changed to make a save fit the schema. It is empty if the save already fitted.
/// Ask for it with `RestoreOptions::report`.
struct LoadReport {
    enum class What : std::uint8_t {
        migrated,  ///< The game or a module was upgraded from an older version.
        renamed,   ///< A `was` declaration gave it a new name.
        converted, ///< Its type, aspect or options changed.
        defaulted, ///< The save has no value for it, so it got its default.
        dropped,   ///< The game declared that it no longer wants it.
        carried,   ///< It is kept but hidden; see `Unknown::carry`.
    };
    /// One adjustment that the load made.
    struct Note {
        What what = What::migrated;
        /// The type or field that was affected, such as `Health.armor` or `Bag.items[].count`. For
        /// `What::migrated` it is the module's name, or empty for the game itself.
        std::string subject;
        /// A description for people to read.
        std::string detail{};
        friend auto operator<=>(const Note&, const Note&) = default;
    };

    /// Sorted by kind, then by subject. Each note appears once, however many entities it affects.
    std::vector<Note> notes;

    [[nodiscard]] bool empty() const { return notes.empty(); }
    /// Whether the report has a note of this kind about this subject.
    [[nodiscard]] bool has(What what, std::string_view subject) const;
};

/// Settings for `World::restore` and for the functions that load into a world.
struct RestoreOptions {
    /// Keeps transient data, as a rollback needs. An entity that is alive both before and after the
    /// restore keeps its transient components, pairs and fields. Local entities stay too.
    bool keep_transient = false;
    /// What happens to a saved type that the schema does not know.
    Unknown unknown = Unknown::refuse;
    /// If not null, a successful restore writes here what it had to change.
    LoadReport* report = nullptr;
};

[[nodiscard]] std::string_view to_string(LoadReport::What what);
/// Formats a report with one line for each note.
[[nodiscard]] std::string to_text(const LoadReport& report);

} // namespace stele
