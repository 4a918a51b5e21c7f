#include <stele/show.hpp>

#include "base/line.hpp"
#include "schema/list.hpp"
#include "schema/value_text.hpp"
#include "snapshot/index/incoming.hpp"

namespace stele {

using namespace detail;

namespace {

/// A long value is spread over lines at fixed places, so that a small change changes few of them.
void append_value(TextOut& out, const std::string& subject, const Value& value) {
    constexpr std::size_t widest = 120;
    constexpr std::size_t numbers_on_a_line = 32;
    out.spill();
    const std::string text = text_start(value, widest);
    if (text.size() <= widest || value.kind() < Value::Kind::list) {
        return append_line(out.text, ' ', subject, text);
    }
    if (value.kind() == Value::Kind::object) {
        for (const auto& [name, member] : value.members()) {
            append_value(out, subject + field_step(name), member);
        }
        return;
    }
    const ListView items(value);
    const auto is_short = [](const Value& item) {
        return item.kind() < Value::Kind::list && item.kind() != Value::Kind::string;
    };
    if (!std::ranges::all_of(items, is_short)) {
        for (std::size_t i = 0; i < items.size(); ++i) {
            append_value(out, cat(subject, "[", i, "]"), items[i]);
        }
        return;
    }
    for (std::size_t i = 0; i < items.size(); i += numbers_on_a_line) {
        const std::size_t end = std::min(i + numbers_on_a_line, items.size());
        std::vector<Value> part;
        part.reserve(end - i);
        for (std::size_t at = i; at < end; ++at) part.push_back(items[at]);
        append_line(out.text, ' ', cat(subject, "[", i, "..", end - 1, "]"),
                    to_string(Value::list(std::move(part))));
        out.spill();
    }
}

void append_whole(TextOut& out, const Declaration& type, const Value& value) {
    type.type.is_tag() ? append_line(out.text, ' ', type.name, "")
                       : append_value(out, type.name, value);
}

} // namespace

void stream_text(const Snapshot& snapshot, std::span<const Entity> entities, const TextSink& sink) {
    const Incoming incoming(snapshot);
    TextOut out(sink);
    for (const Entity entity : entities) {
        out.spill();
        out.text += label(snapshot, entity) + (snapshot.alive(entity) ? "\n" : " (dead)\n");
        const std::vector<const Declaration*> types = snapshot.types(entity);
        for (const Declaration* type : types) {
            if (type->role == Role::component) {
                append_whole(out, *type, *snapshot.get(entity, type->name));
            }
        }
        for (const Declaration* type : types) {
            if (type->role != Role::relation) continue;
            for (const Pair& pair : snapshot.pairs(type->name, entity)) {
                append_line(out.text, ' ',
                            cat(type->name, " -> ", label(snapshot, pair.target),
                                snapshot.alive(pair.target) ? "" : " (dead)"),
                            type->type.is_tag() ? "" : to_string(pair.payload));
            }
        }
        for (const Incoming::Entry& entry : incoming.of(entity)) {
            for (const Entity source : snapshot.sources(entry.relation->name, entity)) {
                append_line(out.text, ' ',
                            cat(entry.relation->name, " <- ", label(snapshot, source)), "");
            }
        }
    }
    out.flush();
}

void stream_text(const Snapshot& snapshot, const TextSink& sink) {
    TextOut out(sink);
    const std::vector<const Declaration*> resources =
        snapshot.schema().declarations(Role::resource);
    if (!resources.empty()) out.text = "resources\n";
    for (const Declaration* resource : resources) {
        append_whole(out, *resource, snapshot.resource(resource->name));
    }
    out.flush();
    stream_text(snapshot, snapshot.entities(), sink);
    for (const Declaration* reader : snapshot.schema().declarations(Role::reader)) {
        const std::vector<Value> events = snapshot.unread(reader->name);
        if (!events.empty()) out.text += cat("unread by ", reader->name, "\n");
        for (const Value& event : events) {
            append_line(out.text, ' ', reader->relation, to_string(event));
        }
    }
    out.flush();
}

std::string to_text(const Snapshot& snapshot, std::span<const Entity> entities) {
    return collect_text([&](const TextSink& sink) { stream_text(snapshot, entities, sink); });
}

std::string to_text(const Snapshot& snapshot) {
    return collect_text([&](const TextSink& sink) { stream_text(snapshot, sink); });
}

} // namespace stele
