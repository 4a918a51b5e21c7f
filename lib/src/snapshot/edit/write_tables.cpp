// The tables of a commit.
//
// The rows of a table of the base go to the table of the types that are kept of it. An entity that
// gains or loses a type moves: it walks down a tree from its old table, one type at a time, so the
// types of a table are listed once however many entities arrive in it.
#include "snapshot/edit/commit.hpp"

#include <iterator>

namespace stele::detail {
namespace {

/// In the order of the schema.
using TypeList = std::vector<const TypeEdits*>;

struct NewTable {
    /// The tables of the base whose rows come here unless they move.
    std::vector<const Section*> origins;
    Entities arrivals;
    /// Whether its rows can be other than those of its one origin.
    bool changed = false;
    std::map<const TypeEdits*, std::vector<const Edit*>> values;
};
using Tables = std::map<TypeList, NewTable>;

/// The tables of one aspect.
class AspectWriter {
  public:
    AspectWriter(Commit& commit, std::string_view aspect) : commit_(commit), aspect_(aspect) {}

    /// `number` is that of the section, as in a `SlotIndex`.
    void add_origin(std::uint32_t number, TypeList kept) {
        const Section& section = *commit_.base.sections[number - 1];
        const bool lost_types = kept.size() != section.shape->types.size();
        std::ranges::sort(kept);
        auto& entry = *tables_.try_emplace(std::move(kept)).first;
        NewTable& table = entry.second;
        table.changed =
            !table.origins.empty() || lost_types || commit_.editor.is_reordered(section);
        table.origins.push_back(&section);
        roots_[number] = static_cast<std::uint32_t>(nodes_.size());
        nodes_.push_back({.table = &entry});
    }

    Result<void> write(const TypeList& types) {
        nodes_[0].table = &*tables_.try_emplace({}).first;
        for (const Entity entity : roots_.empty() ? Entities() : commit_.slots.despawned()) {
            if (const std::uint32_t number = base_place(entity).section) {
                nodes_[roots_.at(number)].table->second.changed = true;
            }
        }
        for (const std::uint32_t slot : commit_.slots.touched()) {
            if (!aspect_.empty()) break;
            if (const Entity entity = commit_.slots.entity_in(slot)) start_moving(entity);
        }
        for (const TypeEdits* type : types) STELE_TRY(move_owners(*type));
        for (const Entity entity : movers_) {
            NewTable& table = table_at(node_of(entity));
            table.arrivals.push_back(entity);
            table.changed = true;
        }
        for (const TypeEdits* type : types) {
            if (!has_column(*type)) continue;
            for (const Edit& edit : type->edits) {
                if (edit.at == Edit::removal || !commit_.alive(edit.owner)) continue;
                table_at(node_of(edit.owner)).values[type].push_back(&edit);
            }
        }
        for (auto& [own, table] : tables_) {
            if (aspect_.empty() || !own.empty()) STELE_TRY(write_table(own, table));
        }
        return {};
    }

  private:
    /// A table, as a set of types that are added to or removed from another.
    struct Node {
        std::uint32_t parent = 0;
        /// Null for a table of the base, and for the first node, which has no types.
        const TypeEdits* toggled = nullptr;
        Tables::value_type* table = nullptr;
    };

    static bool has_column(const TypeEdits& type) {
        return type.type->role == Role::component && !type.type->type.is_tag();
    }

    [[nodiscard]] SlotIndex::Place base_place(Entity entity) const {
        return index_of(commit_.editor.base()).slots.find(entity, aspect_);
    }
    /// Where its kept values are.
    [[nodiscard]] SlotIndex::Place kept_place(Entity entity) const {
        return commit_.slots.is_touched(entity.index()) ? SlotIndex::Place() : base_place(entity);
    }
    [[nodiscard]] const Section* section_at(SlotIndex::Place place) const {
        return place.section == 0 ? nullptr : commit_.base.sections[place.section - 1].get();
    }

    [[nodiscard]] std::uint32_t node_of(Entity entity) const {
        if (const std::uint32_t node = moved_.get(entity.index())) return node - 1;
        const std::uint32_t number = kept_place(entity).section;
        return number == 0 ? 0 : roots_.at(number);
    }

    void start_moving(Entity entity) {
        if (moved_.get(entity.index()) != 0) return;
        const std::uint32_t node = node_of(entity);
        nodes_[node].table->second.changed = true;
        moved_[entity.index()] = node + 1;
        movers_.push_back(entity);
    }

    Result<void> move_owners(const TypeEdits& type) {
        std::unordered_map<std::uint32_t, std::uint32_t> children;
        return commit_.each_owner(type, [&](Entity owner, auto values) -> Result<void> {
            if (values.size() > 1 && type.type->role == Role::component) {
                return invalid(type.type->name, " of ", owner, " is given twice");
            }
            const Section* old = type.kept == nullptr ? nullptr : section_at(kept_place(owner));
            if (values.empty() != (old != nullptr && old->shape->has(*type.kept))) return {};
            start_moving(owner);
            std::uint32_t& at = moved_[owner.index()];
            const auto [child, fresh] =
                children.try_emplace(at, static_cast<std::uint32_t>(nodes_.size() + 1));
            if (fresh) nodes_.push_back({at - 1, &type});
            at = child->second;
            return {};
        });
    }

    NewTable& table_at(std::uint32_t node) {
        if (nodes_[node].table != nullptr) return nodes_[node].table->second;
        TypeList toggled;
        const Node* root = &nodes_[node];
        for (; root->toggled != nullptr; root = &nodes_[root->parent]) {
            toggled.push_back(root->toggled);
        }
        std::ranges::reverse(toggled);
        TypeList types;
        std::ranges::set_symmetric_difference(root->table->first, toggled,
                                              std::back_inserter(types));
        nodes_[node].table = &*tables_.try_emplace(std::move(types)).first;
        return nodes_[node].table->second;
    }

    /// The rows of a changed table. `numbers` gets one more than each one's row, by its slot.
    Entities rows_of(const TypeList& types, NewTable& table,
                     SlotMap<std::uint32_t>& numbers) const {
        Table described{std::string(aspect_), {}, std::move(table.arrivals)};
        for (const TypeEdits* type : types) described.types.push_back(type->type.get());
        Entities& members = described.entities;
        for (const Section* origin : table.origins) {
            members.reserve(members.size() + origin->rows());
            each_head<Entity>(origin->columns[0], [&](Entity id) {
                const bool left =
                    commit_.slots.is_touched(id.index()) || moved_.get(id.index()) != 0;
                if (!left) members.push_back(id);
            });
        }
        if (members.empty()) return {};
        const auto& order = commit_.editor.order_rows;
        Entities rows = order ? order(described) : Entities();
        constexpr std::uint32_t unplaced = UINT32_MAX;
        numbers = SlotMap<std::uint32_t>(
            std::min<std::size_t>(std::ranges::max(members).index() + 1, members.size() * 16));
        for (const Entity member : members) numbers[member.index()] = unplaced;
        std::uint32_t count = 0;
        for (const Entity entity : rows) {
            if (numbers.get(entity.index()) != unplaced || !commit_.alive(entity)) continue;
            rows[count] = entity;
            numbers[entity.index()] = ++count;
        }
        rows.resize(count);
        std::erase_if(members, [&](Entity id) { return numbers.get(id.index()) != unplaced; });
        // Most come in a few runs that ascend already.
        if (!std::ranges::is_sorted(members)) std::ranges::stable_sort(members);
        for (const Entity member : members) numbers[member.index()] = ++count;
        rows.insert(rows.end(), members.begin(), members.end());
        return rows;
    }

    Result<void> write_table(const TypeList& types, NewTable& table) {
        const Section* old = table.origins.empty() ? nullptr : table.origins[0];
        SlotMap<std::uint32_t> numbers;
        std::vector<Column> columns{column_of(old)};
        if (table.changed) {
            const Entities rows = rows_of(types, table, numbers);
            if (rows.empty()) return {};
            for (const TypeEdits* type : types) {
                STELE_TRY(commit_.take_room(weight_in_shape(*type->type)));
            }
            if (old == nullptr) old = section_at(kept_place(rows[0]));
            columns[0] = verbatim_column(std::as_bytes(std::span(rows)).data(), rows.size(),
                                         sizeof(Entity), column_of(old));
        }
        for (const TypeEdits* type : types) {
            if (!has_column(*type)) continue;
            std::vector<std::pair<std::size_t, const Edit*>> given;
            for (const Edit* edit : table.values[type]) {
                given.emplace_back(table.changed ? numbers.get(edit->owner.index()) - 1
                                                 : base_place(edit->owner).row,
                                   edit);
            }
            if (!std::ranges::is_sorted(given)) std::ranges::sort(given);
            columns.push_back(write_values(*type, columns[0], old, given));
        }
        commit_.add(SectionKind::table, types, std::move(columns), old);
        return {};
    }

    /// The column of a type, for the rows `ids`. `given` ascends by row.
    [[nodiscard]] Column
    write_values(const TypeEdits& type, const Column& ids, const Section* old,
                 std::span<const std::pair<std::size_t, const Edit*>> given) const {
        const Type& row = type.type->type;
        const std::size_t position =
            old == nullptr || type.kept == nullptr ? 0 : old->shape->column_of(*type.kept);
        Column before = position == 0 ? Column() : old->columns[position];
        const Column old_ids = column_of(old);
        if (given.empty() && ids.hash() == old_ids.hash()) return before;
        const auto kept_value = [&](Entity entity) {
            const SnapshotIndex& index = index_of(commit_.editor.base());
            const SlotIndex::Place place = index.slots.find(entity, aspect_);
            return section_at(place) == old ? index.cell(before, row, place.row)
                                            : *index.find(entity, *type.kept);
        };
        const auto write = [&](std::size_t range, const RangeRef& previous) {
            const bool edited = !given.empty() && given[0].first / page_rows == range;
            if (!edited && ids.range(range)->hash == Column(old_ids.range(range)).hash()) {
                return previous;
            }
            const Page& owners = *ids.range(range)->leaves[0].page;
            return write_range(
                owners.rows, row, Keying::dense, previous,
                [&](RowWriter& out, std::size_t i, std::size_t at) {
                    if (given.empty() || given[0].first != range * page_rows + i) {
                        return out.copy(
                            at, row, kept_value(load_as<Entity>(&owners.data[i * sizeof(Entity)])));
                    }
                    out.copy(at, row, type.cell(*given[0].second));
                    given = given.subspan(1);
                });
        };
        return update_column(before, ids.range_end(), every_range, write);
    }

    Commit& commit_;
    std::string_view aspect_;
    Tables tables_;
    std::vector<Node> nodes_{1};
    /// The node of each table of the base, by its number.
    std::map<std::uint32_t, std::uint32_t> roots_;
    /// By slot, one more than the node that an entity has moved to.
    SlotMap<std::uint32_t> moved_;
    Entities movers_;
};

} // namespace

Result<void> write_tables(Commit& commit) {
    std::map<std::string_view, TypeList> aspects{{"", {}}};
    std::map<std::pair<Role, std::string_view>, const TypeEdits*> keepers;
    for (const TypeEdits& type : commit.editor.types()) {
        if (type.type->role > Role::relation) continue;
        aspects[type.type->options.aspect].push_back(&type);
        if (type.kept != nullptr) keepers[{type.kept->role, type.kept->name}] = &type;
    }
    const std::vector<SectionRef>& sections = commit.base.sections;
    // The base's tables are in the order of their aspects too.
    std::uint32_t next = 0;
    for (const auto& [aspect, types] : aspects) {
        AspectWriter writer(commit, aspect);
        for (; next < sections.size() && sections[next]->shape->aspect() <= aspect; ++next) {
            const Shape& shape = *sections[next]->shape;
            if (shape.kind != SectionKind::table || shape.aspect() != aspect) continue;
            TypeList kept;
            for (const DeclarationRef& type : shape.types) {
                const auto found = keepers.find({type->role, type->name});
                if (found != keepers.end()) kept.push_back(found->second);
            }
            writer.add_origin(next + 1, std::move(kept));
        }
        STELE_TRY(writer.write(types));
    }
    return {};
}

} // namespace stele::detail
