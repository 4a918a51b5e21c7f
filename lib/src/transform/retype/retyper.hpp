// Takes dynamic values from one type to another, by name, for loads, migrations, patch and merge.
//
// A packed list stays packed. It passes as it is if its elements keep their type, and is otherwise
// converted one element at a time.
#pragma once

#include "base/text.hpp"
#include "schema/list.hpp"
#include "transform/retype/conversion.hpp"
#include "transform/retype/default_object.hpp"

#include <stele/evolution.hpp>

namespace stele::detail {

using What = LoadReport::What;
using Notes = std::set<LoadReport::Note>;

/// Why a value cannot be loaded.
struct Misfit {
    /// It continues a sentence whose subject is the place.
    std::string problem;
    std::string path{};
    /// The problem says what to do, which is not a migration.
    bool advised = false;
};

/// A part of a value that the new type has no place for.
struct Loss {
    std::string path;
    Value value;
    /// Its field is gone. Otherwise it does not fit.
    bool dropped = false;
};

/// What a load knows of a type beyond its description.
struct LoadContext {
    ValueOrigins& origins;
    Notes& notes;
    Defaults defaults;
    /// Null for a run-time type, whose defaults are zero.
    const Storable* storable = nullptr;
    /// Whether a saved field may go without being declared as removed.
    bool accepts_drops = false;
};

/// As a snapshot would give it back: with every field, keys in order, and long lists packed.
/// Nothing if it does not fit.
std::optional<Value> normal(const Type& type, const Value& value);

class Retyper {
  public:
    enum class Mode : std::uint8_t {
        /// What the type has no place for is a misfit, unless the game has said that it may go.
        strict,
        /// That is left as it is, for a migration to see, and nothing gets a default: today's would
        /// be wrong for a migration that changes its units. Values get the origins by which a later
        /// strict pass makes every check that it would have made without the migration.
        lenient,
        /// That is a `Loss`, and becomes null, which is written as zero. Only for `retype_lossy`.
        lossy,
    };

    /// `from` is the type that values were saved as; null once a migration has had them.
    Retyper(const Type* from, const Declaration& to, Mode mode, const LoadContext& load);

    std::optional<Misfit> retype(Value& value);

    /// Does just what a diff between two schemas leaves unsaid, so it is part of that format. Old
    /// names count for nothing, new fields are zero, and a leaf is kept if the new type can be
    /// written from it: 0.1 is rounded to an f32, but `true` is no integer.
    static std::vector<Loss> retype_lossy(const Type& from, const Type& to, Value& value);

  private:
    /// A part of a value that lacks fields or elements, or holds one that does.
    struct Gap {
        /// Null while nothing is known to be lacking.
        Conversion* plan = nullptr;
        /// In its owner. The keys and values of a map count in turn.
        std::size_t position = 0;
        std::vector<Gap> parts{};
        /// A packed list that is not converted yet, because packing would make its gaps zero.
        bool deferred = false;
    };

    Retyper(Mode mode, ValueOrigins* origins) : mode_(mode), origins_(origins) {}

    // Each returns false after a misfit.
    bool convert(Conversion& plan, Value& value);
    bool by_kind(Conversion& plan, Value& value);
    bool part(Conversion& owner, std::size_t position, Value& value,
              FunctionRef<std::string()> step);
    bool misfit(const Type& to, const Value& value);
    /// For a misfit that the value's shape alone would not show.
    bool lasting_misfit(const Conversion& plan, Value& value);
    bool leaf(Conversion& plan, Value& value);
    bool optional(Conversion& plan, Value& value);
    bool structure(Conversion& plan, Value& value);
    bool duration(Conversion& plan, Value& value);
    bool flags(Conversion& plan, Value& value);
    bool may_drop(const Conversion& plan, const Value& owner, const std::string& field);
    bool variant(Conversion& plan, Value& value);
    bool sequence(Conversion& plan, Value& value);
    bool packed_list(Conversion& plan, Value& value);
    void convert_when_read(const Conversion& plan, Packing& packing);
    bool map(Conversion& plan, Value& value);

    bool convert_lossy(Conversion& plan, Value& value);
    bool structure_lossy(Conversion& plan, Value& value);
    bool map_lossy(Conversion& plan, Value& value);

    /// Of the whole value, from one new object. Each element of a container has one of its own.
    void fill_defaults(Value& value);
    void fill(const Gap& gap, Value& value, const DefaultObject& object);
    void add_fields(Conversion& plan, Value& value, const DefaultObject& object);
    Value filled_list(Conversion& plan, const Value& list, const DefaultObject& object);

    /// Null for a value that a migration made.
    [[nodiscard]] const Type* saved_type(const Conversion& plan, const Value& value) const;
    /// The origin of a lasting misfit at this place that no migration has mended; otherwise null.
    [[nodiscard]] const ValueOrigin* unmended(const Conversion& plan, const Value& value) const;
    [[nodiscard]] bool marks_origins() const {
        return mode_ == Mode::lenient && origins_ != nullptr;
    }
    void note_conversion(Conversion& plan);
    /// The item that is or was called `name`, which is then made its present name.
    template <class Item>
    const Item* rename(std::span<const Item> items, std::string& name, const Conversion& owner);

    Mode mode_;
    /// These two are missing in lossy mode, and may be for the elements of `convert_when_read`.
    ValueOrigins* origins_;
    std::optional<LoadContext> load_;
    Conversion root_;
    std::optional<Misfit> misfit_;
    std::vector<Loss> losses_;
    /// Of the part that is being converted.
    Gap gap_;
};

} // namespace stele::detail
