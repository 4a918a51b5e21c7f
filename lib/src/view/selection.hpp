// The part of a world that a page holds, when it was made with a filter.
#pragma once

#include <stele/diff.hpp>

namespace stele::detail {

/// It keeps what names an entity too, unless that is ignored. Lists and maps stay or go whole.
class Selection {
  public:
    Selection(const DiffFilter& filter, const Schema& schema);

    /// Null stands for the resources.
    [[nodiscard]] bool has(Entity entity) const;
    /// Whether it has any of `TYPE` or `TYPE.FIELD`.
    [[nodiscard]] bool has(std::string_view name) const { return share_of(name) != Share::none; }

    /// Takes the rest out of an entity as `describe` gives it.
    void narrow_entity(Value& entity) const;
    /// The same for an object that has a member for each type.
    void narrow_types(Value& types) const;
    /// The same for a schema's description, so that a search cannot ask for what is not there.
    void narrow_schema(Value& schema) const;

  private:
    enum class Share : std::uint8_t { none, part, all };

    [[nodiscard]] Share share_of(std::string_view name) const;
    void narrow_fields(Value& value, const std::string& name) const;
    void narrow_field_list(Value* fields, const std::string& name) const;

    /// Sorted.
    std::vector<Entity> entities_;
    std::vector<std::string> only_;
    std::vector<std::string> ignore_;
};

} // namespace stele::detail
