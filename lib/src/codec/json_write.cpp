// Worlds and diffs as JSON, laid out so that a line-based diff of two files reads well.
#include <stele/codec.hpp>

#include "codec/header.hpp"
#include "diff/compare.hpp"
#include "snapshot/free_slots.hpp"
#include "snapshot/incoming.hpp"
#include "types/text.hpp"

#include <utility>

namespace stele {

using namespace detail;
using Members = std::vector<Value::Member>;

namespace {

void add_unless_empty(Members& object, std::string key, Members members) {
    if (!members.empty()) object.push_back({std::move(key), Value::object(std::move(members))});
}

void add_unless_empty(Members& object, std::string key, std::vector<Value> items) {
    if (!items.empty()) object.push_back({std::move(key), Value::list(std::move(items))});
}

/// Gives each part of the first `levels` of containers a line of its own.
void append_spread(std::string& out, const Value& value, std::size_t indent, std::size_t levels) {
    const bool object = value.kind() == Value::Kind::object;
    const std::size_t count = object                              ? value.members().size()
                              : value.kind() == Value::Kind::list ? value.items().size()
                                                                  : 0;
    if (levels == 0 || count == 0) return append_json(out, value);
    out += object ? '{' : '[';
    for (std::size_t i = 0; i < count; ++i) {
        out += i == 0 ? "\n" : ",\n";
        out.append(indent + 2, ' ');
        if (object) {
            append_quoted(out, value.members()[i].name);
            out += ": ";
        }
        append_spread(out, object ? value.members()[i].value : value[i], indent + 2, levels - 1);
    }
    out += '\n';
    out.append(indent, ' ');
    out += object ? '}' : ']';
}

class Document {
  public:
    explicit Document(std::string_view format)
        : out_(cat("{\n  \"format\": \"", format, "\",\n  \"version\": 1")) {}

    /// Leaves an empty object out.
    void section(std::string_view key, const Value& object, std::size_t levels) {
        if (object.members().empty()) return;
        out_ += cat(",\n  \"", key, "\": ");
        append_spread(out_, object, 2, levels);
    }

    /// One line for each item, made as it is written.
    template <class Items, class Describe>
    void list(std::string_view key, const Items& items, const Describe& describe_item) {
        out_ += cat(",\n  \"", key, "\": [");
        const char* separator = "\n    ";
        for (const auto& item : items) {
            out_ += std::exchange(separator, ",\n    ");
            append_json(out_, describe_item(item));
        }
        out_ += items.empty() ? "]" : "\n  ]";
    }

    std::string finish() { return std::move(out_ += "\n}\n"); }

  private:
    std::string out_;
};

Value describe_pairs(const Snapshot& snapshot, const Declaration& relation, Entity source) {
    std::vector<Value> pairs;
    for (Pair& pair : snapshot.pairs(relation.name, source)) {
        Members members{{"target", pair.target}};
        if (!relation.type.is_tag()) members.push_back({"value", std::move(pair.payload)});
        pairs.push_back(Value::object(std::move(members)));
    }
    return Value::list(std::move(pairs));
}

Value describe_entity(const Snapshot& snapshot, const Incoming& incoming, Entity entity,
                      bool all_sources) {
    Members components;
    Members relations;
    for (const Declaration* type : snapshot.types(entity)) {
        if (type->role == Role::relation) {
            relations.push_back({type->name, describe_pairs(snapshot, *type, entity)});
        } else if (std::optional<Value> value = snapshot.get(entity, type->name)) {
            components.push_back({type->name, std::move(*value)});
        }
    }
    Members sources;
    for (const Incoming::Entry& entry : incoming.of(entity)) {
        const Declaration& relation = *entry.relation;
        if (all_sources || relation.options.ordered) {
            sources.push_back({relation.name, list_of(snapshot.sources(relation.name, entity))});
        }
    }
    Members members{{"id", entity}};
    add_unless_empty(members, "components", std::move(components));
    add_unless_empty(members, "relations", std::move(relations));
    add_unless_empty(members, "sources", std::move(sources));
    return Value::object(std::move(members));
}

/// Only what differs from the default that a reader would assume.
Value describe_layout(const Snapshot& snapshot) {
    std::vector<Value> rows;
    for (const Table& table : snapshot.tables()) {
        if (std::ranges::is_sorted(table.entities)) continue;
        Members members;
        if (!table.aspect.empty()) members.push_back({"aspect", table.aspect});
        members.push_back({"entities", list_of(table.entities)});
        rows.push_back(Value::object(std::move(members)));
    }
    Members relations;
    for (const Declaration* relation : snapshot.schema().declarations(Role::relation)) {
        if (relation->options.ordered) continue;
        Members lists;
        for (const Entity target : snapshot.all_targets(relation->name)) {
            const std::vector<Entity> sources = snapshot.sources(relation->name, target);
            if (!std::ranges::is_sorted(sources)) {
                lists.push_back({to_string(target), list_of(sources)});
            }
        }
        add_unless_empty(relations, relation->name, std::move(lists));
    }
    std::vector<Value> free;
    join(
        snapshot.free_slots(), implied_free_slots(snapshot),
        [](Entity next) { return next.index(); },
        [&](const Entity* actual, const Entity* implied) {
            if (actual == nullptr) {
                free.emplace_back(Entity(implied->index(), 0));
            } else if (implied == nullptr || *implied != *actual) {
                free.emplace_back(*actual);
            }
        });
    Members unread;
    for (const Declaration* reader : snapshot.schema().declarations(Role::reader)) {
        add_unless_empty(unread, reader->name, snapshot.unread(reader->name));
    }
    Members layout;
    add_unless_empty(layout, "rows", std::move(rows));
    add_unless_empty(layout, "sources", std::move(relations));
    add_unless_empty(layout, "free_slots", std::move(free));
    add_unless_empty(layout, "unread", std::move(unread));
    return Value::object(std::move(layout));
}

} // namespace

Value describe(const Snapshot& snapshot, std::span<const Entity> entities) {
    const Incoming incoming(snapshot);
    std::vector<Value> items;
    items.reserve(entities.size());
    for (const Entity entity : entities) {
        items.push_back(describe_entity(snapshot, incoming, entity, true));
    }
    return Value::list(std::move(items));
}

std::string to_json(const Snapshot& snapshot) {
    check_metadata(snapshot.metadata()).value();
    Members metadata;
    for (const auto& [key, value] : snapshot.metadata()) metadata.push_back({key, value});
    Members resources;
    for (const Declaration* type : snapshot.schema().declarations(Role::resource)) {
        resources.push_back({type->name, snapshot.resource(type->name)});
    }

    Document document("stele-world");
    document.section("metadata", Value::object(std::move(metadata)), 1);
    document.section("schema", describe(snapshot.schema()), 2);
    document.section("resources", Value::object(std::move(resources)), 1);
    const Incoming incoming(snapshot);
    document.list("entities", snapshot.entities(), [&](Entity entity) {
        return describe_entity(snapshot, incoming, entity, false);
    });
    document.section("layout", describe_layout(snapshot), 2);
    return document.finish();
}

Value describe(const Change& change) {
    Members members{{"op", to_string(change.op)}};
    if (change.entity) members.push_back({"entity", change.entity});
    if (change.op == Op::schema && !change.is_leaf()) {
        if (change.subject == Change::Subject::none) {
            members.push_back({"what", change.type.empty() ? "version" : to_string(change.role)});
        }
        if (!change.type.empty()) members.push_back({"name", change.type});
    } else if (!change.type.empty()) {
        members.push_back({std::string(to_string(change.role)), change.type});
    }
    if (change.target) members.push_back({"target", change.target});
    if (change.is_leaf()) members.push_back({"field", change.field});
    if (change.subject != Change::Subject::none) {
        members.push_back({change.op == Op::order ? "side" : "what", to_string(change.subject)});
    }
    if (change.before) members.push_back({"old", *change.before});
    if (change.after) members.push_back({"new", *change.after});
    return Value::object(std::move(members));
}

std::string to_json(const Diff& changes) {
    Document document("stele-diff");
    document.list("changes", changes, [](const Change& change) { return describe(change); });
    return document.finish();
}

} // namespace stele
