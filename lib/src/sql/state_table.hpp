// One type's rows at each tick of a journal.
//
// The columns are settled before the first row, from every schema that the journal holds. So they
// are the same whichever ticks are chosen, and each holds one type.
#pragma once

#include "journal/read/reader.hpp"
#include "sql/type_rows.hpp"

#include <stele/sql.hpp>

namespace stele::detail {

class StateTable {
  public:
    /// `name` is as `export_states` takes it. The options must outlive the table.
    static Result<StateTable> of(const Journal& journal, std::string_view name,
                                 const StateOptions& options);

    [[nodiscard]] SqlTable table() const;

    /// Up to the first error, whether the journal's, which names it, or that of `take`. Returns how
    /// many of the chosen ticks have no stored world.
    Result<std::uint64_t> each_row(TakeRow take);

  private:
    /// One of the descriptions that the type has had.
    struct Version {
        Type type;
        /// For each of its columns, the position among `columns_`.
        std::vector<std::size_t> places;
    };

    StateTable(JournalReader reader, const StateOptions& options)
        : reader_(std::move(reader)), options_(&options) {}

    Result<void> choose_ticks();
    Result<void> choose_type(std::string_view name);
    [[nodiscard]] const Version* find_version(const Type& type) const;
    void add_version(const Declaration& type);
    Result<void> rows_at(Tick tick, const Snapshot& world, TakeRow take) const;

    JournalReader reader_;
    const StateOptions* options_;
    Extent ticks_;
    Role role_ = Role::component;
    std::string name_;
    std::vector<Version> versions_;
    /// Their names may not be distinct.
    std::vector<TypeColumn> columns_{{{"recording"}}, {{"tick", SqlColumn::Holds::integer}}};
};

} // namespace stele::detail
