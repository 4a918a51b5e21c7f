// One capture of a bridge: from the columns that it is given to a snapshot.
#pragma once

#include "world/bridge/bridged_types.hpp"
#include "world/bridge/free_slot_column.hpp"

#include <set>

namespace stele::detail {

/// That no id has a higher index than a bridge allows.
Result<void> check_indices(std::span<const Entity> ids, const BridgeOptions& options);

class ColumnCapture {
  public:
    ColumnCapture(BridgedTypes& types, FreeSlotColumn& free_slots, const BridgeOptions& options)
        : types_(types), free_slots_(free_slots), options_(options) {}

    void entities(const IdArray& ids);
    void free_slots(const IdArray& ids);
    void component(const ColumnName& name, const IdArray& owners, std::span<const Objects> pieces);
    void resource(const ColumnName& name, const void* value);
    void fail(Error error);

    /// The result has yet to be validated.
    Result<Snapshot> finish();

  private:
    /// A `UsageError` the second time.
    void note_given(const void* part, std::string_view name);
    Column write_ids(BridgedTable& table, const IdArray& ids);
    /// `owners` is empty for a resource.
    Column write_values(BridgedType& type, const Column& owners, std::span<const Objects> pieces);
    void add(BridgedTable& table, std::vector<Column> columns);

    BridgedTypes& types_;
    FreeSlotColumn& free_slots_;
    const BridgeOptions& options_;
    std::set<const void*> given_;
    std::vector<SectionRef> sections_;
    std::optional<Error> error_;
};

} // namespace stele::detail
