// Worlds and diffs as JSON, laid out so that a line-based diff of two files reads well.
#include <stele/codec.hpp>

#include "base/join.hpp"
#include "format/binary/header.hpp"
#include "format/json/origins.hpp"
#include "schema/layout.hpp"
#include "snapshot/index/incoming.hpp"
#include "snapshot/index/snapshot_index.hpp"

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

void append_spread(TextOut& out, const Value& value, std::size_t indent, std::size_t levels) {
    const bool object = value.kind() == Value::Kind::object;
    const std::size_t count = object                              ? value.members().size()
                              : value.kind() == Value::Kind::list ? value.size()
                                                                  : 0;
    if (levels == 0 || count == 0) return out.json(value);
    out.text += object ? '{' : '[';
    for (std::size_t i = 0; i < count; ++i) {
        out.text += i == 0 ? "\n" : ",\n";
        out.text.append(indent + 2, ' ');
        if (object) {
            append_quoted(out.text, value.members()[i].name);
            out.text += ": ";
        }
        append_spread(out, object ? value.members()[i].value : value[i], indent + 2, levels - 1);
    }
    out.text += '\n';
    out.text.append(indent, ' ');
    out.text += object ? '}' : ']';
}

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

void JsonDocument::section(std::string_view key, const Value& object, std::size_t levels) {
    if (object.members().empty()) return;
    text += cat(",\n  \"", key, "\": ");
    append_spread(*this, object, 2, levels);
}

Value describe(const Snapshot& snapshot, std::span<const Entity> entities) {
    const Incoming incoming(snapshot);
    std::vector<Value> items;
    items.reserve(entities.size());
    for (const Entity entity : entities) {
        items.push_back(describe_entity(snapshot, incoming, entity, true));
    }
    return Value::list(std::move(items));
}

void stream_json(const Snapshot& snapshot, const TextSink& sink) {
    check_metadata(snapshot.metadata()).value();
    Members metadata;
    for (const auto& [key, value] : snapshot.metadata()) metadata.push_back({key, value});
    Members resources;
    for (const Declaration* type : snapshot.schema().declarations(Role::resource)) {
        resources.push_back({type->name, snapshot.resource(type->name)});
    }

    JsonDocument document("stele-world", sink);
    document.section("metadata", Value::object(std::move(metadata)), 1);
    document.section("schema", describe(snapshot.schema()), 2);
    document.section("resources", Value::object(std::move(resources)), 1);
    const Incoming incoming(snapshot);
    document.list("entities", snapshot.entities(), [&](Entity entity) {
        document.json(describe_entity(snapshot, incoming, entity, false));
    });
    document.section("layout", describe_layout(snapshot), 2);
    write_json_origins(document, *carried_origins(settle_origins(snapshot)));
    document.finish();
}

std::string to_json(const Snapshot& snapshot) {
    return collect_text([&](const TextSink& sink) { stream_json(snapshot, sink); });
}

Value describe(const Change& change) {
    Members members{{"op", to_string(change.op)}};
    if (change.entity) members.push_back({"entity", change.entity});
    if (change.op == Change::Op::schema && !change.is_leaf()) {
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
        members.push_back(
            {change.op == Change::Op::order ? "side" : "what", to_string(change.subject)});
    }
    if (change.before) members.push_back({"old", *change.before});
    if (change.after) members.push_back({"new", *change.after});
    return Value::object(std::move(members));
}

void stream_json(const Diff& changes, const TextSink& sink) {
    JsonDocument document("stele-diff", sink);
    document.list("changes", changes,
                  [&](const Change& change) { document.json(describe(change)); });
    document.finish();
}

std::string to_json(const Diff& changes) {
    return collect_text([&](const TextSink& sink) { stream_json(changes, sink); });
}

void stream_json(const Value& value, const TextSink& sink) {
    TextOut out(sink);
    out.json(value);
    out.flush();
}

} // namespace stele
