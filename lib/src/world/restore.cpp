// From a snapshot to a world, whole or not at all. First everything that can fail is done aside;
// then the pages that differ are written in place.
#include "world/evolving.hpp"
#include "world/kept_fields.hpp"
#include "world/transient.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

struct TableRewrite {
    Aspect* aspect;
    LiveTable* table;
    std::size_t rows;
    /// The entities first.
    std::vector<LiveColumn::Rewrite> columns{};
};

class Restore {
  public:
    Restore(Core& core, const State& state, bool keep_transient)
        : core_(core), state_(state), keep_(keep_transient), loader_(core.options.context, true) {}

    Result<void> prepare() {
        STELE_TRY(prepare_shelf());
        STELE_TRY(prepare_tables());
        STELE_TRY(check_limits());
        for (LiveRelation* relation : core_.relations) {
            if (relation->transient()) continue;
            auto rewrite =
                relation->prepare(column_of(SectionKind::pairs, relation->name()), loader_, keep_);
            STELE_TRY(rewrite);
            relations_.emplace_back(relation, std::move(*rewrite));
        }
        for (LiveReader* reader : core_.readers) {
            if (reader->transient()) continue;
            auto rewrite = reader->prepare(column_of(SectionKind::unread, reader->name()), loader_);
            STELE_TRY(rewrite);
            readers_.emplace_back(reader, std::move(*rewrite));
        }
        const LiveColumn::Rewrite no_ids{};
        for (LiveResource* resource : core_.resources) {
            if (resource->objects.size() == 0) continue;
            const Column wanted =
                resource->saved() ? column_of(SectionKind::resource, resource->name()) : Column();
            STELE_TRY(prepare_column(resource->column, *resource, wanted, no_ids, resources_));
        }
        return {};
    }

    // Half a world must never be played on or saved, so running out of memory here ends the
    // program.
    void apply() noexcept {
        core_.mode = Mode::replacing;
        expired_ = core_.expired_references();
        if (!keep_) {
            drop_transient(core_);
            return write();
        }
        if (std::ranges::any_of(core_.aspects, &Aspect::transient)) {
            evict_transient(core_, vanishing());
        }
        KeptFields kept;
        each_column(
            [&](const auto& column, const LiveTable* table) { kept.set_aside(column, table); });
        write();
        each_column(
            [&](const auto& column, const LiveTable* table) { kept.put_back(column, table); });
        drop_untimely_pairs(core_);
    }

  private:
    void write() {
        core_.slots.extend(highest_index_);
        for (const TableRewrite& rewrite : tables_) unseat(rewrite);
        for (const TableRewrite& rewrite : tables_) {
            LiveTable& table = *rewrite.table;
            table.reserve(rewrite.rows);
            for (const LiveColumn::Rewrite& column : rewrite.columns) {
                column.column->apply(column, table.size, rewrite.rows, loader_, expired_);
            }
            table.size = rewrite.rows;
            seat(rewrite);
        }
        core_.slots.restore(column_of(SectionKind::free_slots));
        core_.size = state_.size;
        for (const auto& [relation, rewrite] : relations_) relation->apply(rewrite, expired_);
        for (const auto& [reader, rewrite] : readers_) reader->apply(rewrite);
        for (const LiveColumn::Rewrite& resource : resources_) {
            resource.column->apply(resource, 1, 1, loader_, for_resource(expired_));
        }
    }

    /// The table is null for a resource.
    void each_column(FunctionRef<void(const LiveColumn::Rewrite&, const LiveTable*)> visit) const {
        for (const TableRewrite& rewrite : tables_) {
            for (const LiveColumn::Rewrite& column : rewrite.columns) visit(column, rewrite.table);
        }
        for (const LiveColumn::Rewrite& resource : resources_) visit(resource, nullptr);
    }

    /// The entities that are alive in the world but not in the snapshot, ascending.
    [[nodiscard]] std::vector<Entity> vanishing() const {
        std::vector<Entity> before;
        std::vector<Entity> after;
        for (const TableRewrite& rewrite : tables_) {
            if (rewrite.aspect != core_.main) continue;
            each_row(rewrite, [&](Entity entity, std::uint32_t) { before.push_back(entity); });
            each_wanted(rewrite, [&](Entity entity) { after.push_back(entity); });
        }
        std::ranges::sort(before);
        std::ranges::sort(after);
        std::vector<Entity> gone;
        std::ranges::set_difference(before, after, std::back_inserter(gone));
        return gone;
    }

    [[nodiscard]] Column column_of(SectionKind kind, std::string_view name = {}) const {
        const Section* section = state_.find(kind, name);
        return section == nullptr ? Column() : section->columns[0];
    }

    Result<void> prepare_column(LiveColumn& column, const LiveType& type, const Column& wanted,
                                const LiveColumn::Rewrite& ids,
                                std::vector<LiveColumn::Rewrite>& out) {
        auto prepared = column.prepare(wanted, loader_, keep_ ? &ids : nullptr);
        if (const auto* row = std::get_if<std::size_t>(&prepared)) {
            return loader_.fault().error(
                type.name(), ids.wanted.empty() ? Entity() : heads_of<Entity>(ids.wanted)[*row]);
        }
        out.push_back(std::get<LiveColumn::Rewrite>(std::move(prepared)));
        return {};
    }

    Result<void> prepare_table(Aspect& aspect, LiveTable& table, const Section* section) {
        if (section == nullptr && table.idle()) return {};
        table.spread_marks();
        const Column ids = section == nullptr ? Column() : section->columns[0];
        TableRewrite& rewrite = tables_.emplace_back(TableRewrite{&aspect, &table, ids.rows()});
        rewrite.columns.push_back(std::get<LiveColumn::Rewrite>(table.ids.prepare(ids, loader_)));
        std::size_t next = 1;
        for (LiveTable::Stored& part : table.stored) {
            const Column wanted =
                section != nullptr && part.type->saved() ? section->columns[next++] : Column();
            STELE_TRY(prepare_column(part.column, *part.type, wanted, rewrite.columns[0],
                                     rewrite.columns));
        }
        return {};
    }

    /// Whatever the types on the shelf still hold goes.
    Result<void> prepare_shelf() {
        if (core_.shelf.empty()) return {};
        for (Aspect* aspect : core_.aspects) {
            for (std::uint32_t id = first_table; id < aspect->table_count(); ++id) {
                if (aspect->table(id).shelved()) {
                    STELE_TRY(prepare_table(*aspect, aspect->table(id), nullptr));
                }
            }
        }
        for (const std::unique_ptr<LiveType>& type : core_.shelf) {
            if (type->is_relation() && relation_of(*type).size() != 0) {
                relations_.emplace_back(&relation_of(*type),
                                        *relation_of(*type).prepare({}, loader_, false));
            } else if (type->declared->role == Role::reader) {
                readers_.emplace_back(static_cast<LiveReader*>(type.get()), LiveReader::Rewrite{});
            }
        }
        return {};
    }

    /// Tables that the world lacks are made here; while they are empty, nobody can tell.
    Result<void> prepare_tables() {
        auto section = std::ranges::find_if(state_.sections, [](const SectionRef& s) {
            return s->shape->kind >= SectionKind::table;
        });
        for (Aspect* each : core_.aspects) {
            Aspect& aspect = *each;
            if (aspect.transient) continue;
            for (std::size_t i = 0;; ++i) {
                const bool more = section != state_.sections.end() &&
                                  (*section)->shape->kind == SectionKind::table &&
                                  (*section)->shape->aspect() == aspect.name;
                auto* table = i < aspect.ordered.size() ? static_cast<LiveTable*>(aspect.ordered[i])
                                                        : nullptr;
                if (!more && table == nullptr) break;
                const bool known =
                    more && table != nullptr && table->shape->hash == (*section)->shape->hash;
                const bool fresh =
                    more && !known &&
                    (table == nullptr || comes_before(*(*section)->shape, *table->shape));
                if (fresh) table = &create_table(aspect, *(*section)->shape);
                STELE_TRY(
                    prepare_table(aspect, *table, known || fresh ? (section++)->get() : nullptr));
            }
        }
        return {};
    }

    LiveTable& create_table(Aspect& aspect, const Shape& shape) const {
        std::vector<LiveType*> types;
        types.reserve(shape.types.size());
        for (const DeclarationRef& type : shape.types) {
            types.push_back(core_.find_type(type->role, type->name));
        }
        return aspect.table_with(std::move(types));
    }

    Result<void> check_limits() {
        const auto note = [&](Entity entity) {
            highest_index_ = std::max(highest_index_, entity.index());
        };
        for (const TableRewrite& rewrite : tables_) each_wanted(rewrite, note);
        const Column free = column_of(SectionKind::free_slots);
        if (!free.empty()) each_head<Entity>(free.range(free.range_end() - 1).get(), note);
        if (highest_index_ > core_.slots.max_index()) {
            return Error(ErrorCode::limit,
                         cat("the snapshot uses slot ", highest_index_,
                             ", but this world's max_index is ", core_.slots.max_index()));
        }
        if (state_.size > core_.options.max_entities) {
            return Error(ErrorCode::limit, cat("the snapshot has ", state_.size,
                                               " entities, but this world's max_entities is ",
                                               core_.options.max_entities));
        }
        return {};
    }

    /// Visits the rows that the table now has in the ranges whose entities are rewritten.
    template <class Visit> static void each_row(const TableRewrite& rewrite, const Visit& visit) {
        for (const std::uint32_t range : rewrite.columns[0].ranges) {
            for (std::size_t i = 0; i < rows_in_range(rewrite.table->size, range); ++i) {
                const auto row = static_cast<std::uint32_t>(range * page_rows + i);
                visit(rewrite.table->entity(row), row);
            }
        }
    }

    /// The same for the entities that it is to have there.
    template <class Visit>
    static void each_wanted(const TableRewrite& rewrite, const Visit& visit) {
        const LiveColumn::Rewrite& ids = rewrite.columns[0];
        for (const std::uint32_t range : ids.ranges) {
            each_head<Entity>(ids.wanted.range(range).get(), visit);
        }
    }

    void unseat(const TableRewrite& rewrite) {
        each_row(rewrite, [&](Entity entity, std::uint32_t) {
            rewrite.aspect->locations[entity.index()] = {};
            if (rewrite.aspect == core_.main) core_.slots.forget(entity.index());
        });
    }

    void seat(const TableRewrite& rewrite) {
        Locations& locations = rewrite.aspect->locations;
        each_row(rewrite, [&](Entity entity, std::uint32_t row) {
            if (entity.index() >= locations.size()) {
                locations.grow_to(std::size_t{highest_index_} + 1);
            }
            locations[entity.index()] = {entity.generation(), rewrite.table->id, row};
            if (rewrite.aspect == core_.main) core_.slots.adopt(entity.index());
        });
    }

    Core& core_;
    const State& state_;
    bool keep_;
    Loader loader_;
    Expired expired_ = Expired::none;
    std::vector<TableRewrite> tables_;
    std::vector<std::pair<LiveRelation*, LiveRelation::Rewrite>> relations_;
    std::vector<std::pair<LiveReader*, LiveReader::Rewrite>> readers_;
    std::vector<LiveColumn::Rewrite> resources_;
    std::uint32_t highest_index_ = 0;
};

Result<void> put_in_place(Core& core, const Snapshot& snapshot, const TypeSet& own,
                          RestoreOptions how) {
    const Closed closed(core, Mode::adapting, "restore");
    Result<Evolved> evolved = evolve_world(core, snapshot, own, how.unknown);
    STELE_TRY(evolved);
    const State& state = state_of(evolved->snapshot);
    const bool same_types =
        own.own == core.schemas.own &&
        (state.schema == core.schemas.described || *state.schema == *core.schemas.described);
    const Result<TypeSet> next = same_types ? core.schemas : own.carrying(*state.schema);
    STELE_TRY(next);
    TypeTrial trial(core, *next);
    Restore restore(core, state, how.keep_transient);
    STELE_TRY(restore.prepare());
    trial.keep();
    restore.apply();
    core.observers.drop_posted();
    if (how.report != nullptr) *how.report = std::move(evolved->report);
    return {};
}

} // namespace

Result<void> Core::restore(const Snapshot& snapshot, const TypeSet& own, RestoreOptions how) {
    require_settled("restore", true);
    // A restore trusts the marks, so it would leave such a write in place.
    if (options.check_stale_writes) require_no_stale_write(capture(Pass::peeking));
    STELE_TRY(put_in_place(*this, snapshot, own, how));
    ++restores;
    observers.tell_restore();
    return {};
}

} // namespace stele::detail
