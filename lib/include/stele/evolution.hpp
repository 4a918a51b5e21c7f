// What happens to a save whose types are not quite the game's.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace stele {

/// What becomes of the types of a save that the schema neither declares nor lists as removed.
enum class Unknown : std::uint8_t {
    /// The world keeps them out of sight, and its saves have them at their own version.
    carry,
    drop,
    /// Those of a module that is switched off are carried, and so are those that the world has been
    /// told to carry. A value of any other fails the load.
    refuse,
};

/// What a load did to a save. It is empty when the save fitted as it was.
struct LoadReport {
    enum class What : std::uint8_t {
        migrated,  ///< The game or a module came up from an older version.
        renamed,   ///< By `was`.
        converted, ///< It has another type, aspect or options now.
        defaulted, ///< The save has no value for it.
        dropped,   ///< The game has no place for it, and has said so.
        carried,   ///< See `Unknown::carry`.
    };
    struct Note {
        What what = What::migrated;
        /// A type or a field, such as `Health.armor` or `Bag.items[].count`. For `migrated`, a
        /// module's name, or nothing for the game.
        std::string subject;
        /// For people.
        std::string detail{};
        friend auto operator<=>(const Note&, const Note&) = default;
    };

    /// By kind, then subject; each once, however many entities it concerns.
    std::vector<Note> notes;

    [[nodiscard]] bool empty() const { return notes.empty(); }
    [[nodiscard]] bool has(What what, std::string_view subject) const;
};

struct RestoreOptions {
    /// For rollback: entities that are alive on both sides keep their transient components, pairs
    /// and fields, and local entities stay.
    bool keep_transient = false;
    Unknown unknown = Unknown::refuse;
    /// If not null, a restore that succeeds says here what it had to change.
    LoadReport* report = nullptr;
};

[[nodiscard]] std::string_view to_string(LoadReport::What what);
/// A line for each note.
[[nodiscard]] std::string to_text(const LoadReport& report);

} // namespace stele
