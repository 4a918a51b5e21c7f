// Brings the data that no snapshot holds over to the types of a new build. It keeps only what a
// description shows to be the same in both builds, since the rest may have changed unseen or point
// at the old code.
#pragma once

#include "world/core/core.hpp"

namespace stele::detail {

/// Its steps are those of `Handover`.
class TransientTypes {
  public:
    explicit TransientTypes(Core& core) : core_(core) {}

    Result<void> prepare();
    void begin();
    void finish();
    /// Must come before the new types move or end.
    void clear();

  private:
    /// The way from an object to one of its fields.
    using Path = std::vector<void* (*)(void*)>;

    /// A transient field that both builds have, with the same type of number.
    struct NumberField {
        Path from;
        Path to;
        std::size_t size = 0;
    };
    struct Numbers {
        LiveType* type;
        std::vector<NumberField> fields;
        /// One null entity for a resource.
        std::vector<Entity> owners{};
        Bytes values{};
    };

    static void match_numbers(const Binding& old, const Binding& fresh, const NumberField& above,
                              std::vector<NumberField>& out);
    void read_numbers(const LiveType& old, LiveType& successor);
    Result<void> convert_components(const LiveType& old, const LiveType& successor);
    void move_rows(Aspect& aspect, LiveTable& from);

    Core& core_;
    /// The successor of each transient type whose values are kept.
    std::map<const LiveType*, LiveType*> kept_;
    /// The new objects for each old column.
    std::map<const LiveColumn*, ObjectArray> objects_;
    std::vector<Numbers> numbers_;
};

} // namespace stele::detail
