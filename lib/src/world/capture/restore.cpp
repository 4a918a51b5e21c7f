// From a snapshot to a world, whole or not at all. First everything that can fail is done aside;
// then the pages that differ are written in place.
#include "world/capture/capture.hpp"
#include "world/capture/handover.hpp"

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
    Restore(Core& core, const State& state, const KeptFields& kept)
        : core_(core), state_(state), kept_(kept), loader_(core.options.context, true) {}

    Result<void> prepare() {
        STELE_TRY(prepare_inactive());
        STELE_TRY(prepare_tables());
        STELE_TRY(check_limits());
        for (LiveRelation* relation : core_.types.relations) {
            if (relation->transient()) continue;
            const Column wanted = column_of(state_.find(*relation->declared));
            STELE_LET(auto rewrite, relation->prepare(wanted, loader_, kept_.transient));
            relations_.emplace_back(relation, std::move(rewrite));
        }
        for (LiveReader* reader : core_.types.readers) {
            if (reader->transient()) continue;
            const Column wanted = column_of(state_.find(*reader->declared));
            STELE_LET(auto rewrite, reader->prepare(wanted, loader_));
            readers_.emplace_back(reader, std::move(rewrite));
        }
        const LiveColumn::Rewrite no_ids{};
        for (LiveResource* resource : core_.types.resources) {
            if (resource->objects.size() == 0) continue;
            const Column wanted =
                resource->saved() ? column_of(state_.find(*resource->declared)) : Column();
            STELE_TRY(prepare_column(resource->column, *resource, wanted, no_ids, resources_));
        }
        return {};
    }

    // Half a world must never be played on or saved, so running out of memory here ends the
    // program.
    void apply() noexcept {
        core_.commands.lock.mode = LockMode::replacing;
        for (const TableRewrite& rewrite : tables_) note_keys(rewrite);
        expired_ = expired_references(core_);
        if (!kept_.transient) {
            drop_transient(core_);
        } else if (std::ranges::any_of(core_.storage.aspects, &Aspect::transient)) {
            evict_transient(core_, vanishing());
        }
        keep_fields(columns_with_kept_fields(), kept_, [&] {
            write();
            if (kept_.transient) drop_pairs_to_revived(core_);
        });
    }

  private:
    void write() {
        core_.storage.slots.extend(highest_index_);
        for (const TableRewrite& rewrite : tables_) clear_locations(rewrite);
        for (const TableRewrite& rewrite : tables_) {
            LiveTable& table = *rewrite.table;
            table.reserve(rewrite.rows);
            for (const LiveColumn::Rewrite& column : rewrite.columns) {
                column.column->apply(column, table.size, rewrite.rows, loader_, expired_);
            }
            rewrite.aspect->set_size(table, rewrite.rows);
            set_locations(rewrite);
        }
        core_.storage.slots.restore(column_of(state_.find(SectionKind::free_slots)));
        core_.storage.size = state_.size;
        for (const auto& [relation, rewrite] : relations_) relation->apply(rewrite, expired_);
        for (const auto& [reader, rewrite] : readers_) reader->apply(rewrite);
        for (const LiveColumn::Rewrite& resource : resources_) {
            resource.column->apply(resource, 1, 1, loader_, for_resource(expired_));
        }
    }

    [[nodiscard]] ColumnRewrites columns_with_kept_fields() const {
        ColumnRewrites found;
        const auto add = [&](std::span<const LiveColumn::Rewrite> columns, const LiveTable* table) {
            for (const LiveColumn::Rewrite& each : columns) {
                if (kept_.any_in(each.column->type().plan()) && !each.column->reuses_objects()) {
                    found.emplace_back(&each, table);
                }
            }
        };
        for (const TableRewrite& rewrite : tables_) add(rewrite.columns, rewrite.table);
        add(resources_, nullptr);
        return found;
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

    Result<void> prepare_column(LiveColumn& column, const LiveType& type, const Column& wanted,
                                const LiveColumn::Rewrite& ids,
                                std::vector<LiveColumn::Rewrite>& out) {
        auto prepared = column.prepare(wanted, loader_, kept_.transient ? &ids : nullptr);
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
        const Column ids = column_of(section);
        TableRewrite& rewrite = tables_.emplace_back(TableRewrite{&aspect, &table, ids.rows()});
        rewrite.columns.push_back(std::get<LiveColumn::Rewrite>(table.ids.prepare(ids, loader_)));
        std::size_t next = 1;
        for (LiveTable::Stored& part : table.stored) {
            const Column wanted = part.type->saved() ? column_of(section, next++) : Column();
            STELE_TRY(prepare_column(part.column, *part.type, wanted, rewrite.columns[0],
                                     rewrite.columns));
        }
        return {};
    }

    /// Whatever the inactive types still hold goes.
    Result<void> prepare_inactive() {
        if (core_.types.inactive.empty()) return {};
        for (Aspect* aspect : core_.storage.aspects) {
            for (LiveTable* table : aspect->inactive_tables()) {
                STELE_TRY(prepare_table(*aspect, *table, nullptr));
            }
        }
        for (const std::unique_ptr<LiveType>& type : core_.types.inactive) {
            // One of the game's is about to end.
            if (!type->carried) continue;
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
        for (Aspect* each : core_.storage.aspects) {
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
            types.push_back(core_.types.find(type->role, type->name));
        }
        return aspect.table_with(std::move(types));
    }

    Result<void> check_limits() {
        const auto note = [&](Entity entity) {
            highest_index_ = std::max(highest_index_, entity.index());
        };
        for (const TableRewrite& rewrite : tables_) each_wanted(rewrite, note);
        const Column free = column_of(state_.find(SectionKind::free_slots));
        if (!free.empty()) each_head<Entity>(free.range(free.range_end() - 1).get(), note);
        if (highest_index_ > core_.storage.slots.max_index()) {
            return Error(ErrorCode::limit,
                         cat("the snapshot uses slot ", highest_index_,
                             ", but this world's max_index is ", core_.storage.slots.max_index()));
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

    /// Tells the table's indexed types of every entity that is, or will be, in a rewritten range.
    static void note_keys(const TableRewrite& rewrite) {
        const LiveTable& table = *rewrite.table;
        for (std::size_t i = 0; i < table.stored.size(); ++i) {
            const LiveType& type = *table.stored[i].type;
            if (type.key_changes == nullptr) continue;
            for (const std::size_t column : {std::size_t{0}, i + 1}) {
                for (const std::size_t range : rewrite.columns[column].ranges) {
                    const std::size_t rows = rows_in_range(table.size, range);
                    if (rows != 0) {
                        type.note_keys(table.all_entities().subspan(range * page_rows, rows));
                    }
                }
            }
            each_wanted(rewrite, [&](Entity entity) { type.note_key(entity); });
        }
    }

    void clear_locations(const TableRewrite& rewrite) {
        each_row(rewrite, [&](Entity entity, std::uint32_t) {
            rewrite.aspect->locations.set(entity.index(), 0);
            if (rewrite.aspect == core_.main) core_.storage.slots.mark_free(entity.index());
        });
    }

    void set_locations(const TableRewrite& rewrite) {
        Locations& locations = rewrite.aspect->locations;
        const LiveTable& table = *rewrite.table;
        const std::uint32_t id = table.id;
        for (const std::uint32_t range : rewrite.columns[0].ranges) {
            const std::size_t count = rows_in_range(table.size, range);
            if (count == 0) break;
            const auto entities = table.all_entities().subspan(range * page_rows, count);
            auto row = static_cast<std::uint32_t>(range * page_rows);
            for (const Entity entity : entities) {
                if (entity.index() >= locations.size()) {
                    locations.grow_to(std::size_t{highest_index_} + 1);
                }
                locations.set(entity.index(), entity.generation(), {id, row++});
            }
            if (rewrite.aspect == core_.main) core_.storage.slots.mark_used(entities);
        }
    }

    Core& core_;
    const State& state_;
    KeptFields kept_;
    Loader loader_;
    Expired expired_ = Expired::none;
    std::vector<TableRewrite> tables_;
    std::vector<std::pair<LiveRelation*, LiveRelation::Rewrite>> relations_;
    std::vector<std::pair<LiveReader*, LiveReader::Rewrite>> readers_;
    std::vector<LiveColumn::Rewrite> resources_;
    std::uint32_t highest_index_ = 0;
};

Result<void> put_in_place(Core& core, const Snapshot& snapshot, const TypeSet& own,
                          RestoreOptions how, Handover* handover) {
    const ModeLock mode_lock(core.commands.lock, LockMode::adapting, "restore");
    STELE_LET(Evolved evolved, evolve_world(core, snapshot, own, how.unknown));
    const State& state = state_of(evolved.snapshot);
    const bool same_types =
        own.own == core.types.schemas.own && (state.schema == core.types.schemas.described ||
                                              *state.schema == *core.types.schemas.described);
    STELE_LET(const TypeSet next,
              same_types ? core.types.schemas : own.own_only().carrying_too(*state.schema));
    TypeSwitch type_switch(core.types, next);
    if (handover != nullptr) STELE_TRY(handover->prepare());
    // A reload keeps no pointer, since it may need the old build's code.
    Restore restore(core, state, {how.keep_transient, handover == nullptr, core.options.context});
    STELE_TRY(restore.prepare());
    type_switch.keep();
    if (handover != nullptr) {
        core.indexes.detach();
        handover->begin();
    }
    restore.apply();
    core.origins = carried_origins(evolved.snapshot);
    core.origins_complete = has_all_origins(snapshot);
    core.observers.drop_posted();
    if (how.report != nullptr) *how.report = std::move(evolved.report);
    return {};
}

} // namespace

Result<void> restore_world(Core& core, const Snapshot& snapshot, const TypeSet& own,
                           RestoreOptions how, Handover* handover) {
    core.commands.require_flushed("restore", true);
    // A restore trusts the marks, so it would leave such a write in place.
    if (core.options.check_stale_writes) {
        // A world that cannot be saved can still be restored.
        const Result<Snapshot> tracked = capture(core, CaptureMode::peeking);
        if (tracked) require_no_stale_write(core, *tracked);
    }
    STELE_TRY(put_in_place(core, snapshot, own, how, handover));
    if (handover != nullptr) {
        handover->finish();
        core.indexes.attach();
    }
    core.storage.tidy(core.commands.lock);
    ++core.commands.restores;
    core.observers.notify_restore();
    return {};
}

} // namespace stele::detail
