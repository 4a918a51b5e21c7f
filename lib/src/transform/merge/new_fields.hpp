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

    struct Place {
        /// The position in each struct, variant and map entry on the way.
        std::vector<std::size_t> route{};
        /// Such as `.items[].weight`.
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
