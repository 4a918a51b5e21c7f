// Fields of the merged schema that one side's declaration lacks.
//
// A value that both sides have takes such a field from the side that added it. Any other needs a
// value that only a person can give. It is put into the base too, so it is no change, and never
// stands against what the side that added the field has set.
#pragma once

#include "transform/merge/values.hpp"

namespace stele::detail {

class NewFields {
  public:
    /// Those of a component, relation or resource of the merged schema.
    NewFields(const Three<Snapshot>& worlds, const Declaration& type, ConflictLog& conflicts);

    [[nodiscard]] bool empty() const { return fields_.empty(); }
    [[nodiscard]] bool are_lacked_by(Side side) const;

    /// Fills in those that the merge of these values could leave unset. They are those of `owner`,
    /// as the merged type, and each was read from its world in `origins`.
    void fill_for_merge(Values& values, const Three<const Snapshot*>& origins, Entity owner);
    /// Fills in all that `origin` lacks.
    void fill(Value& value, const Snapshot& origin, Entity owner);

    /// A place at which a side's type and the merged type differ. The first is the whole. Those of
    /// a recursive type lead back to one another.
    struct Difference {
        /// The next ones, by their positions in this struct, variant or map entry.
        std::map<std::size_t, std::size_t> next{};
        std::vector<std::size_t> previous{};
    };

    struct Place {
        std::shared_ptr<const std::vector<Difference>> differences{};
        /// The struct that lacks the field, and the field's position in the merged type.
        std::size_t owner = 0;
        std::size_t position = 0;
        /// The differences from which the owner can be reached.
        std::set<std::size_t> ways{};
        /// Such as `.items[].weight`. In a recursive type it is the shortest.
        std::string path{};
        const Type* type = nullptr;
    };

  private:
    struct NewField : Place {
        Side adder = Side::ours;
        bool base_lacks = false;
    };

    [[nodiscard]] bool lacks(const Snapshot* world, const NewField& field) const;
    void fill(Value& value, const NewField& field, Entity owner);
    [[nodiscard]] Value most_common(const NewField& field) const;
    [[nodiscard]] Conflict conflict_over(const NewField& field, Entity owner) const;

    const Three<Snapshot>& worlds_;
    const Declaration& type_;
    ConflictLog& conflicts_;
    std::vector<NewField> fields_;
};

} // namespace stele::detail
