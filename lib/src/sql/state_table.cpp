#include "sql/state_table.hpp"

#include "journal/read/scan.hpp"
#include "schema/suggest.hpp"
#include "sql/journal_tables.hpp"
#include "transform/condition/unicode.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace stele::detail {
namespace {

using Holds = SqlColumn::Holds;
using NamedType = std::pair<Role, std::string>;

std::string with_role(const NamedType& type) {
    return cat(to_string(type.first), ":", type.second);
}

/// `given` is a name, or a role and a name.
Result<NamedType> find_type(const std::set<NamedType>& known, std::string_view given) {
    std::vector<NamedType> found;
    std::string choices;
    for (const NamedType& type : known) {
        if (with_role(type) == given) return type;
        if (type.second != given) continue;
        choices += cat(found.empty() ? "" : " or ", quote(with_role(type)));
        found.push_back(type);
    }
    if (found.size() == 1) return found[0];
    if (!found.empty()) {
        return invalid("several types are called ", quote(given), "; write ", choices);
    }
    return Error(ErrorCode::not_found,
                 cat("it has no component, relation or resource ", quote(given),
                     suggest(given, known, &NamedType::second)));
}

/// Makes `column` hold the values of `other` too, if one type of column holds both exactly.
bool widen(TypeColumn& column, const TypeColumn& other) {
    if (column.field.has_value() != other.field.has_value()) return false;
    const auto either = [&](const auto& test) { return test(column) || test(other); };
    const auto is_long = [](const TypeColumn& one) {
        return one.field == TypeKind::i64 || one.field == TypeKind::u64;
    };
    const auto is_no_number = [](const TypeColumn& one) {
        return one.holds != Holds::integer && one.holds != Holds::u64 && one.holds != Holds::real;
    };
    if (either(is_no_number)) return column.holds == other.holds;
    if (either([](const TypeColumn& one) { return one.holds == Holds::real; })) {
        if (either(is_long)) return false;
        column.holds = Holds::real;
    } else if (is_long(other) && column.holds != Holds::u64) {
        column = other;
    }
    return true;
}

} // namespace

Result<StateTable> StateTable::of(const Journal& journal, std::string_view name,
                                  const StateOptions& options) {
    StateTable table(JournalAccess::new_reader(journal), options);
    // The ticks come first, so that a recording in progress can add no schema to them afterwards.
    STELE_TRY(table.choose_ticks());
    STELE_TRY(table.choose_type(name));
    return table;
}

Result<void> StateTable::choose_ticks() {
    STELE_LET(const Extent all, reader_.extent());
    const JournalFile& file = reader_.file();
    // Such an export would pass for the whole recording.
    if (file.flaw && (all.empty() || options_->ticks.end > all.span().end)) {
        std::string advice = "; export a copy that `stele copy --salvage` has made";
        if (!all.empty()) {
            advice += cat(", or end the range at tick ", all.span().end - 1, " or before");
        }
        return in_file(file.path, Error(file.flaw->code(), cat(file.flaw->message(), advice)));
    }
    STELE_LET(ticks_, file.named(all.require_some(options_->ticks)));
    return {};
}

Result<void> StateTable::choose_type(std::string_view name) {
    std::set<NamedType> known;
    STELE_TRY(each_schema(reader_, [&](const Schema& schema) {
        for (const Role role : roles_with_tables) {
            for (const Declaration* type : schema.declarations(role)) {
                known.emplace(role, type->name);
            }
        }
        return true;
    }));
    // If no schema can be read, the first tick's error says why.
    if (known.empty()) STELE_TRY(reader_.info(ticks_.span().first));
    STELE_LET(const NamedType chosen, reader_.file().named(find_type(known, name)));
    std::tie(role_, name_) = chosen;
    return each_schema(reader_, [&](const Schema& schema) {
        const Declaration* type = schema.find(role_, name_);
        if (type != nullptr && find_version(type->type) == nullptr) add_version(*type);
        return true;
    });
}

const StateTable::Version* StateTable::find_version(const Type& type) const {
    const auto found = std::ranges::find(versions_, type, &Version::type);
    return found == versions_.end() ? nullptr : &*found;
}

void StateTable::add_version(const Declaration& type) {
    std::multimap<std::string, std::size_t> unclaimed;
    for (std::size_t i = 0; i < columns_.size(); ++i) unclaimed.emplace(columns_[i].name, i);
    Version version{type.type, {}};
    for (const TypeColumn& column : columns_of_type(type)) {
        auto [same, end] = unclaimed.equal_range(column.name);
        while (same != end && !widen(columns_[same->second], column)) ++same;
        if (same == end) {
            version.places.push_back(columns_.size());
            columns_.push_back(column);
        } else {
            version.places.push_back(same->second);
            unclaimed.erase(same);
        }
    }
    versions_.push_back(std::move(version));
}

SqlTable StateTable::table() const {
    SqlTable states{"states", {columns_.begin(), columns_.end()}};
    // Spark ignores the case of every letter, where SQLite and DuckDB ignore only that of ASCII.
    make_distinct(states.columns, conditions::caseless);
    return states;
}

Result<void> StateTable::rows_at(Tick tick, const Snapshot& world, TakeRow take) const {
    const Declaration* type = world.schema().find(role_, name_);
    if (type == nullptr) return {};
    const Version* version = find_version(type->type);
    if (version == nullptr) {
        return in_file(reader_.file().path,
                       damaged("tick ", tick,
                               " has a schema that is missing from the journal's "
                               "list; export a copy that `stele copy --salvage` has made"));
    }
    std::vector<Value> row(columns_.size());
    row[0] = recording_name(reader_.file().path, options_->recording);
    row[1] = tick;
    return each_row_of_type(world, *type, [&](TableRow values) {
        for (std::size_t i = 0; i < values.size(); ++i) row[version->places[i]] = values[i];
        return take(row);
    });
}

Result<std::uint64_t> StateTable::each_row(TakeRow take) {
    const TickRange span = ticks_.span();
    // Any greater step chooses the same ticks, and this one cannot overflow.
    const std::uint64_t every = std::min(options_->every, end_of_ticks);
    const auto report = [&](Tick tick) {
        if (options_->progress) options_->progress(tick - span.first, span.end - span.first);
    };
    std::uint64_t rows = 0;
    std::uint64_t without_world = 0;
    for (auto tick = ticks_.from(0); tick; tick = ticks_.from(*tick - *tick % every + every)) {
        if (*tick % every != 0) continue;
        report(*tick);
        STELE_LET(const std::optional<Snapshot> world,
                  stale_if_gone(reader_.read([&](const Extent& extent) {
                      return reader_.player().stored_world(extent, *tick, nullptr);
                  })));
        if (!world) {
            ++without_world;
            continue;
        }
        STELE_TRY(rows_at(*tick, *world, [&](TableRow row) {
            if (++rows % rows_between_reports == 0) report(*tick);
            return take(row);
        }));
    }
    report(span.end);
    return without_world;
}

} // namespace stele::detail
