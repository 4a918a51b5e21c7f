// Brings dynamic values to the shape of a declared type, by name.
#pragma once

#include "evolve/evolve.hpp"
#include "evolve/notes.hpp"
#include "evolve/rule.hpp"
#include "types/text.hpp"

namespace stele::detail {

/// Why a value cannot be loaded.
struct Misfit {
    /// It continues a sentence whose subject is the place.
    std::string problem;
    std::string path{};
    /// The problem says what to do, which is not a migration.
    bool advised = false;
};

class Conformer {
  public:
    enum class Mode : std::uint8_t {
        /// What the type has no place for is a misfit, unless the game has said that it may go.
        strict,
        /// That is left as it is, for a migration to see, and nothing gets a default: today's would
        /// be wrong for a migration that changes its units. Values get the origins by which a later
        /// strict pass makes every check that it would have made without the migration.
        lenient,
    };

    /// `from` is the type that values were saved as; null once a migration has had them.
    /// `storable` is null for a run-time type, whose defaults are zero.
    Conformer(const Declaration& to, const Storable* storable, const Type* from, Mode mode,
              const Evolution& how, Origins& origins, Notes& notes);

    std::optional<Misfit> conform(Value& value);

  private:
    /// Each returns false after a misfit.
    bool apply(Rule& rule, Value& value);
    bool part(Rule& rule, Value& value, FunctionRef<std::string()> step);
    bool misfit(const Type& to, const Value& value);
    /// For a misfit that the value's shape alone would not show.
    bool lasting_misfit(const Rule& rule, Value& value);
    bool leaf(Rule& rule, Value& value);
    bool optional(Rule& rule, Value& value);
    bool empty(const Rule& rule, Value& value);
    bool unwrap(Rule& rule, Value& value);
    bool structure(Rule& rule, Value& value);
    bool may_drop(const Rule& rule, const Value& owner, const std::string& field);
    bool variant(Rule& rule, Value& value);
    bool sequence(Rule& rule, Value& value);
    bool map(Rule& rule, Value& value);

    /// Null for a value that a migration made.
    [[nodiscard]] const Type* saved_type(const Rule& rule, const Value& value) const;
    /// The origin of a lasting misfit at this place that no migration has mended; otherwise null.
    [[nodiscard]] const Origin* unmended(const Rule& rule, const Value& value) const;
    void note_conversion(Rule& rule);
    /// The item that is or was called `name`, which is then made its present name.
    template <class Item>
    const Item* rename(std::span<const Item> items, std::string& name, const Rule& owner);

    const Storable* storable_;
    Mode mode_;
    const Evolution& how_;
    Origins& origins_;
    Notes& notes_;
    bool accepts_drops_;
    Rule root_;
    std::optional<Misfit> misfit_;
    bool needs_defaults_ = false;
};

} // namespace stele::detail
