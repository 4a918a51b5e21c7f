// Brings dynamic values to the shape of a declared type, by name.
#pragma once

#include "evolve/evolve.hpp"
#include "evolve/notes.hpp"
#include "types/text.hpp"

namespace stele::detail {

class Conformer {
  public:
    enum class Mode : std::uint8_t {
        /// What the type has no place for is dropped, or is a fault.
        strict,
        /// That is left as it is, for a migration to see, and nothing gets a default: today's would
        /// be wrong for a migration that changes its units.
        lenient,
    };

    /// `from` is the type that values were saved as; null once a migration has had them.
    /// `storable` is null for a run-time type, whose defaults are zero.
    Conformer(const Declaration& to, const Storable* storable, const Type* from, Mode mode,
              const Defaults& defaults, Notes& notes);

    /// A fault's problem continues a sentence whose subject is the place.
    std::optional<Fault> conform(Value& value);

  private:
    /// One part of the new type.
    struct Rule {
        const Type* from = nullptr;
        const Type* to = nullptr;
        std::string subject;
        std::vector<std::size_t> route;
        /// Fields, alternatives, the element, or a key and a value. Where an optional has become a
        /// plain value, just the rule for what it held.
        std::vector<Rule> parts{};
        bool same = false;
        bool unwraps = false;
        /// The two are of kinds that have nothing to do with each other.
        bool alien = false;
        bool renumbered = false;
        bool noted = false;
        std::optional<Value> fallback{};
    };

    static Rule make_rule(const Type* from, const Type& to, std::string subject,
                          std::vector<std::size_t> route);
    static void add_parts(Rule& rule);

    /// Each returns false after a fault.
    bool apply(Rule& rule, Value& value);
    bool part(Rule& rule, Value& value, FunctionRef<std::string()> step);
    bool misfit(const Rule& rule, const Value& value);
    bool leaf(Rule& rule, Value& value);
    bool optional(Rule& rule, Value& value);
    bool empty(const Rule& rule, Value& value);
    bool unwrap(Rule& rule, Value& value);
    bool structure(Rule& rule, Value& value);
    bool variant(Rule& rule, Value& value);
    bool sequence(Rule& rule, Value& value);
    bool map(Rule& rule, Value& value);

    const Value& fallback(Rule& rule);
    void note_conversion(Rule& rule);
    /// The item that is or was called `name`, which is then made its present name.
    template <class Item>
    const Item* rename(std::span<const Item> items, std::string& name, const Rule& owner);

    const Storable* storable_;
    Mode mode_;
    const Defaults& defaults_;
    Notes& notes_;
    Rule root_;
    std::optional<Fault> fault_;
};

} // namespace stele::detail
