// From a snapshot to a world, whole or not at all. First everything that can fail is done aside;
// then the pages that differ are written in place.
#include "evolve/evolve.hpp"
#include "world/core.hpp"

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
    Restore(Core& core, const State& state)
        : core_(core), state_(state), loader_(core.options.context) {}

    Result<void> prepare() {
        STELE_TRY(prepare_tables());
        STELE_TRY(check_limits());
        for (const LiveRelation* relation : core_.relations) {
            Result<LiveRelation::Rewrite> rewrite =
                relation->prepare(column_of(SectionKind::pairs, relation->name()), loader_);
            STELE_TRY(rewrite);
            relations_.push_back(std::move(*rewrite));
        }
        for (LiveResource* resource : core_.resources) {
            if (resource->objects.size() == 0) continue;
            const Column wanted =
                resource->saved() ? column_of(SectionKind::resource, resource->name()) : Column();
            STELE_TRY(prepare_column(resource->column, *resource, wanted, {}, resources_));
        }
        return {};
    }

    void apply() {
        core_.slots.extend(highest_index_);
        for (const TableRewrite& rewrite : tables_) unseat(rewrite);
        for (const TableRewrite& rewrite : tables_) {
            LiveTable& table = *rewrite.table;
            table.reserve(rewrite.rows);
            for (const LiveColumn::Rewrite& column : rewrite.columns) {
                column.column->apply(column, table.size, rewrite.rows, loader_);
            }
            table.size = rewrite.rows;
            seat(rewrite);
        }
        core_.slots.restore(column_of(SectionKind::free_slots));
        core_.size = state_.size;
        for (std::size_t i = 0; i < relations_.size(); ++i) {
            core_.relations[i]->apply(relations_[i]);
        }
        for (const LiveColumn::Rewrite& resource : resources_) {
            resource.column->apply(resource, 1, 1, loader_);
        }
    }

  private:
    [[nodiscard]] Column column_of(SectionKind kind, std::string_view name = {}) const {
        const Section* section = state_.find(kind, name);
        return section == nullptr ? Column() : section->columns[0];
    }

    Result<void> prepare_column(LiveColumn& column, const LiveType& type, const Column& wanted,
                                const Column& ids, std::vector<LiveColumn::Rewrite>& out) {
        auto prepared = column.prepare(wanted, loader_);
        if (const auto* row = std::get_if<std::size_t>(&prepared)) {
            return loader_.fault().error(type.name(),
                                         ids.empty() ? Entity() : heads_of<Entity>(ids)[*row]);
        }
        out.push_back(std::get<LiveColumn::Rewrite>(std::move(prepared)));
        return {};
    }

    Result<void> prepare_table(Aspect& aspect, LiveTable& table, const Section* section) {
        const Column ids = section == nullptr ? Column() : section->columns[0];
        TableRewrite& rewrite = tables_.emplace_back(TableRewrite{&aspect, &table, ids.rows()});
        rewrite.columns.push_back(std::get<LiveColumn::Rewrite>(table.ids.prepare(ids, loader_)));
        std::size_t next = 1;
        for (LiveTable::Stored& part : table.stored) {
            const Column wanted =
                section != nullptr && part.type->saved() ? section->columns[next++] : Column();
            STELE_TRY(prepare_column(part.column, *part.type, wanted, ids, rewrite.columns));
        }
        return {};
    }

    /// Tables that the world lacks are made here; while they are empty, nobody can tell.
    Result<void> prepare_tables() {
        auto section = std::ranges::find_if(state_.sections, [](const SectionRef& s) {
            return s->shape->kind >= SectionKind::table;
        });
        for (auto& [name, aspect] : core_.aspects) {
            for (std::size_t i = 0;; ++i) {
                const bool more = section != state_.sections.end() &&
                                  (*section)->shape->kind == SectionKind::table &&
                                  (*section)->shape->aspect() == name;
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
            types.push_back(&core_.named(type->role, type->name));
        }
        return aspect.table_with(std::move(types));
    }

    Result<void> check_limits() {
        const auto note = [&](Entity entity) {
            highest_index_ = std::max(highest_index_, entity.index());
        };
        for (const TableRewrite& rewrite : tables_) {
            const LiveColumn::Rewrite& ids = rewrite.columns[0];
            for (const std::uint32_t range : ids.ranges) {
                each_head<Entity>(ids.wanted.range(range).get(), note);
            }
        }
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

    void unseat(const TableRewrite& rewrite) {
        each_row(rewrite, [&](Entity entity, std::uint32_t) {
            rewrite.aspect->locations[entity.index()] = {};
            if (rewrite.aspect == core_.main) core_.slots.forget(entity.index());
        });
    }

    void seat(const TableRewrite& rewrite) {
        std::vector<Location>& locations = rewrite.aspect->locations;
        each_row(rewrite, [&](Entity entity, std::uint32_t row) {
            if (entity.index() >= locations.size()) {
                locations.resize(std::size_t{highest_index_} + 1);
            }
            locations[entity.index()] = {entity.generation(), rewrite.table->id, row};
            if (rewrite.aspect == core_.main) core_.slots.adopt(entity.index());
        });
    }

    Core& core_;
    const State& state_;
    Loader loader_;
    std::vector<TableRewrite> tables_;
    std::vector<LiveRelation::Rewrite> relations_;
    std::vector<LiveColumn::Rewrite> resources_;
    std::uint32_t highest_index_ = 0;
};

} // namespace

Result<void> Core::restore(const Snapshot& snapshot) {
    require_unlocked("restore");
    const Lock lock(*this);
    const Result<Snapshot> evolved = evolve(snapshot, described, [&](const Declaration& resource) {
        return LiveResource(*SchemaAccess::find(schema, Role::resource, resource.name),
                            options.context)
            .capture(Saver(options.context, false));
    });
    STELE_TRY(evolved);
    Restore restore(*this, state_of(*evolved));
    STELE_TRY(restore.prepare());
    restore.apply();
    return {};
}

} // namespace stele::detail
