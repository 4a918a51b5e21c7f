#include "view/frame.hpp"

#include "schema/field_path.hpp"
#include "transform/diff/filter.hpp"
#include "view/change_row.hpp"
#include "view/columns.hpp"
#include "view/edit.hpp"
#include "view/selection.hpp"

#include <stele/codec.hpp>

#include <algorithm>

namespace stele::detail {
namespace {

bool same_schema(const Snapshot& a, const Snapshot& b) {
    return &a.schema() == &b.schema() || describe(a.schema()) == describe(b.schema());
}

void sort_distinct(std::vector<Entity>& entities) {
    std::ranges::sort(entities);
    entities.erase(std::ranges::unique(entities).begin(), entities.end());
}

/// One frame's text. Its edits are made from the worlds; a diff only says where to look.
class FrameText {
  public:
    /// Without `before`, it starts from nothing.
    FrameText(const DiffFilter& held, const Snapshot* before, const Snapshot& after,
              const FrameNotes& notes)
        : worlds_{before != nullptr ? *before : Snapshot(), after},
          selections_{Selection(held, worlds_[0].schema()), Selection(held, after.schema())},
          columns_(after.schema()), new_schema_(before == nullptr || !same_schema(*before, after)) {
        for (const auto& [key, value] : notes) put(key, value);
        const Value old_globals = globals(0);
        const Value new_globals = globals(1);
        put("globals", edit_between(before != nullptr ? &old_globals : nullptr, &new_globals)
                           .value_or(Value::object({})));
        if (before == nullptr) put("fresh", true);
    }

    /// Only the changes of `listed` go into columns, since the page lists those of a column.
    void add_changes(std::span<const Change> all, std::span<const Change> listed, bool with_rows) {
        const std::vector<Entity> edited = new_schema_ ? everyone() : beyond_columns(all, listed);
        add_entities(edited);
        open("changes", '[');
        for (const Change& change : listed) {
            const bool is_edited = std::ranges::binary_search(edited, change.entity);
            if (auto* column = is_edited ? nullptr : held_column(change)) {
                FieldColumns::add(*column, change);
            } else if (with_rows) {
                separate();
                append_json(out_, change_row(change));
            }
        }
        out_ += R"(],"columns":)";
        columns_.write(out_);
    }

    void add_entities(std::span<const Entity> entities) {
        open("entities", '{');
        // In batches, since a `Value` takes ten times the memory of its text.
        constexpr std::size_t batch_size = 4096;
        std::vector<Entity> batch;
        for (std::size_t next = 0; next < entities.size(); batch.clear()) {
            for (; next < entities.size() && batch.size() < batch_size; ++next) {
                if (selections_[1].has(entities[next])) batch.push_back(entities[next]);
            }
            add_batch(batch);
        }
        out_ += '}';
    }

    std::string finish() { return std::move(out_ += '}'); }

  private:
    [[nodiscard]] Value globals(std::size_t side) const {
        const Snapshot& world = worlds_.at(side);
        Value resources = Value::object({});
        for (const Declaration* type : world.schema().declarations(Role::resource)) {
            if (!selections_.at(side).has(Entity())) break;
            resources.edit_members().push_back({type->name, world.resource(type->name)});
        }
        selections_.at(side).narrow_types(resources);
        std::vector<Value> metadata;
        for (const auto& [key, text] : world.metadata()) {
            metadata.push_back(Value::list({printable(key), printable(text)}));
        }
        Value schema = new_schema_ ? describe(world.schema()) : Value();
        selections_.at(side).narrow_schema(schema);
        return Value::object({{"schema", std::move(schema)},
                              {"resources", std::move(resources)},
                              {"metadata", Value::list(std::move(metadata))}});
    }

    [[nodiscard]] std::vector<Entity> everyone() const {
        std::vector<Entity> all = worlds_[0].entities();
        const std::vector<Entity> after = worlds_[1].entities();
        all.insert(all.end(), after.begin(), after.end());
        sort_distinct(all);
        return all;
    }

    FieldColumns::Column* held_column(const Change& change) {
        return new_schema_ || !selections_[1].has(change.entity) ? nullptr
                                                                 : columns_.column_for(change);
    }

    /// The entities that have a change that no column will carry.
    std::vector<Entity> beyond_columns(std::span<const Change> all,
                                       std::span<const Change> listed) {
        std::vector<Entity> edited;
        for (const Change& change : all) {
            const bool is_listed = !listed.empty() && same_place(change, listed.front());
            if (is_listed) listed = listed.subspan(1);
            if (held_column(change) != nullptr && (is_listed || !is_held(change))) continue;
            if (change.entity) edited.push_back(change.entity);
            if (change.target) edited.push_back(change.target);
        }
        sort_distinct(edited);
        return edited;
    }

    /// For a change that has a column.
    [[nodiscard]] bool is_held(const Change& change) const {
        const std::string name = join_path(change.type, change.field);
        return selections_[1].has(std::string_view(name).substr(0, name.find('[')));
    }

    static bool same_place(const Change& a, const Change& b) {
        return &a == &b || (a.op == b.op && a.entity == b.entity && a.target == b.target &&
                            a.subject == b.subject && a.role == b.role && a.type == b.type &&
                            a.field == b.field);
    }

    void add_batch(std::span<const Entity> batch) {
        std::array described{describe(worlds_[0], batch), describe(worlds_[1], batch)};
        for (std::size_t i = 0; i < batch.size(); ++i) {
            const auto on = [&](std::size_t side) -> const Value* {
                if (!worlds_.at(side).alive(batch[i])) return nullptr;
                Value& entity = described.at(side)[i];
                entity.take("id");
                selections_.at(side).narrow_entity(entity);
                return &entity;
            };
            if (const auto edit = edit_between(on(0), on(1))) put(to_string(batch[i]), *edit);
        }
    }

    void separate() {
        if (out_.back() != '{' && out_.back() != '[') out_ += ',';
    }

    void open(std::string_view key, char bracket) {
        separate();
        append_quoted(out_, key);
        (out_ += ':') += bracket;
    }

    void put(std::string_view key, const Value& value) {
        separate();
        append_quoted(out_, key);
        append_json(out_ += ':', value);
    }

    /// The one before, and the one after.
    std::array<Snapshot, 2> worlds_;
    std::array<Selection, 2> selections_;
    FieldColumns columns_;
    bool new_schema_;
    std::string out_ = "{";
};

} // namespace

Value tick_text(std::optional<Tick> tick) { return tick ? tick_text(*tick) : Value(); }

Value ranges_text(std::span<const TickRange> ranges) {
    std::vector<Value> pairs;
    for (const TickRange range : ranges) {
        pairs.push_back(Value::list({tick_text(range.first), tick_text(range.end)}));
    }
    return Value::list(std::move(pairs));
}

Diff FrameWriter::compare(const Snapshot& before, const Snapshot& after) const {
    // By what it ignores, since a diff of only some types has no spawns.
    DiffFilter filter{.entities = held_.entities, .incoming = true};
    const Selection selection(held_, after.schema());
    for (const Role role : {Role::component, Role::relation}) {
        for (const Declaration* type : after.schema().declarations(role)) {
            if (!selection.has(type->name)) filter.ignore.push_back(type->name);
        }
    }
    return diff(before, after, filter);
}

std::string FrameWriter::lead(const std::optional<Snapshot>& before, const Snapshot& after,
                              const FrameNotes& notes) const {
    FrameText frame(held_, before ? &*before : nullptr, after, notes);
    std::vector<Change> changes;
    if (before && same_schema(*before, after)) changes = compare(*before, after).changes();
    std::vector<Change> held;
    if (!held_.empty()) {
        apply_filter(held_, before.value_or(after), after, held = changes);
    }
    frame.add_changes(changes, held_.empty() ? changes : held, false);
    return frame.finish();
}

std::string FrameWriter::step(const Diff& step, std::span<const Change> listed,
                              const FrameNotes& notes) const {
    FrameText frame(held_, &step.before(), step.after(), notes);
    frame.add_changes(step.changes(), listed, true);
    return frame.finish();
}

std::string FrameWriter::sample(const Snapshot& world, std::span<const Entity> some) const {
    FrameText frame(held_, nullptr, world, {});
    frame.add_entities(some);
    return frame.finish();
}

} // namespace stele::detail
