// A world's JSON form, into a builder.
#include <stele/builder.hpp>
#include <stele/codec.hpp>

#include "format/binary/header.hpp"
#include "format/json/origins.hpp"
#include "format/json/read.hpp"
#include "schema/suggest.hpp"
#include "schema/value_text.hpp"

namespace stele {

using namespace detail;

namespace {

using Strangers = SnapshotBuilder::Strangers;

Result<void> at(Json place, const Result<void>& outcome) {
    return outcome ? outcome : place.error(outcome.error());
}

Result<std::vector<Entity>> read_ids(Json json, std::string_view what) {
    STELE_TRY(json.expect(Json::Kind::array, what));
    std::vector<Entity> ids;
    for (const Json item : json.items()) {
        STELE_LET(const Entity id, read_id(item, what));
        ids.push_back(id);
    }
    return ids;
}

class WorldReader {
  public:
    WorldReader(const Schema& schema, const Limits& limits)
        : schema_(schema), limits_(limits), builder_(schema, limits) {}

    Result<Snapshot> read(Json root, std::string_view source) {
        // First, so that an entity's own `sources` win over it.
        if (const std::optional<Json> found = root.find("layout")) STELE_TRY(layout(*found));
        STELE_TRY(each_type(root, "resources", Role::resource, {},
                            [&](const Declaration& type, Json json) -> Result<void> {
                                STELE_LET(const Value value,
                                          read_json_value(json, type.type, type.name));
                                return at(json, builder_.set_resource(type.name, value));
                            }));
        STELE_LET(const auto entities, root.list("entities"));
        STELE_TRY(check_entity_count(entities.size(), limits_));
        JsonTree tree(source);
        for (const Json postponed : entities) {
            STELE_LET(const Json json, tree.resume(postponed));
            STELE_TRY(entity(json));
        }
        Result<Snapshot> built = builder_.build();
        if (built || built.error().code() != ErrorCode::invalid) return built;
        for (const Json postponed : entities) {
            STELE_TRY(blame(*tree.resume(postponed), built.error()));
        }
        return built;
    }

  private:
    /// Rules that span entities are checked when the text has been left behind. Their errors start
    /// with the relation and the entity, which is enough to find the place again.
    static Result<void> blame(Json entity, const Error& error) {
        const Entity id = *read_id(*entity.find("id"), "id");
        const std::string& message = error.message();
        // Of a list, the last entry that the rest of the message is about.
        const auto culprit = [&](Json list, std::size_t rest) {
            const bool self = message.find("its own target", rest) != std::string::npos;
            Json place = list;
            for (const Json item : list.items()) {
                const Json text = item.find("target").value_or(item);
                const Entity other = *read_id(text, "target");
                if (self ? other == id
                         : message.find(cat(" ", other, " "), rest) != std::string::npos ||
                               message.find(cat(" ", other, ","), rest) != std::string::npos) {
                    place = text;
                }
            }
            return place.error(error);
        };
        for (const Json::Member& list : *entity.section("sources")) {
            const std::string subject = cat("the ", list.key.text(), " sources of ", id);
            if (message.starts_with(subject + " ")) return culprit(list.value, subject.size());
        }
        for (const Json::Member& pairs : *entity.section("relations")) {
            const std::string subject = cat(pairs.key.text(), " of ", id);
            if (message.starts_with(subject + ":") || message.starts_with(subject + " ")) {
                return culprit(pairs.value, subject.size());
            }
        }
        return {};
    }

    /// Visits the members of an object whose keys are the names of types.
    Result<void> each_type(Json object, std::string_view key, Role role, Entity owner,
                           FunctionRef<Result<void>(const Declaration&, Json)> visit) const {
        STELE_LET(const auto members, object.section(key));
        for (const Json::Member& member : members) {
            const Declaration* type = schema_.find(role, member.key.text());
            if (type == nullptr) {
                return member.key.fail("unknown ", to_string(role), " ", quote(member.key.text()),
                                       owner ? cat(" on ", owner) : "",
                                       ", which the schema does not declare",
                                       suggest(member.key.text(), schema_, role));
            }
            STELE_TRY(visit(*type, member.value));
        }
        return {};
    }

    Result<void> entity(Json json) {
        STELE_TRY(json.expect_keys({"id", "components", "relations", "sources"}, "an entity"));
        const std::optional<Json> id_text = json.find("id");
        if (!id_text) return json.fail("an entity needs an \"id\"");
        STELE_LET(const Entity id, read_id(*id_text, "id"));
        STELE_TRY(at(*id_text, builder_.spawn(id)));
        STELE_TRY(each_type(json, "components", Role::component, id,
                            [&](const Declaration& type, Json given) -> Result<void> {
                                STELE_LET(const Value value,
                                          read_json_value(given, type.type, type.name, id));
                                return at(given, builder_.add(id, type.name, value));
                            }));
        STELE_TRY(each_type(json, "relations", Role::relation, id,
                            [&](const Declaration& type, Json given) -> Result<void> {
                                STELE_TRY(given.expect(Json::Kind::array, type.name));
                                for (const Json item : given.items()) {
                                    STELE_TRY(pair(id, type, item));
                                }
                                return {};
                            }));
        return each_type(json, "sources", Role::relation, id,
                         [&](const Declaration& type, Json given) {
                             return sources(type.name, id, given, Strangers::refuse);
                         });
    }

    Result<void> pair(Entity source, const Declaration& relation, Json json) {
        STELE_TRY(json.expect_keys({"target", "value"}, "a pair"));
        const std::optional<Json> target_text = json.find("target");
        if (!target_text) {
            return json.fail(relation.name, " of ", source, ": a pair needs a \"target\"");
        }
        STELE_LET(const Entity target, read_id(*target_text, "target"));
        const std::optional<Json> given = json.find("value");
        STELE_LET(const Value payload,
                  given ? read_json_value(*given, relation.type, relation.name, source) : Value());
        return at(json, builder_.link(source, relation.name, target, payload));
    }

    Result<void> sources(std::string_view relation, Entity target, Json json, Strangers strangers) {
        STELE_LET(auto ids, read_ids(json, "sources"));
        return at(json, builder_.order_sources(relation, target, std::move(ids), strangers));
    }

    /// An order that names what an edit by hand has taken away passes over that.
    Result<void> layout(Json json) {
        STELE_TRY(json.expect_keys({"rows", "sources", "free_slots", "unread"}, "the layout"));
        STELE_LET(const auto tables, json.list("rows"));
        for (const Json table : tables) STELE_TRY(rows(table));

        STELE_LET(const auto relations, json.section("sources"));
        for (const Json::Member& relation : relations) {
            STELE_TRY(relation.value.expect(Json::Kind::object, "sources"));
            if (schema_.find(Role::relation, relation.key.text()) == nullptr) continue;
            for (const Json::Member& list : relation.value.members()) {
                STELE_LET(const Entity target, read_id(list.key, "sources"));
                STELE_TRY(sources(relation.key.text(), target, list.value, Strangers::skip));
            }
        }
        if (const std::optional<Json> free = json.find("free_slots")) {
            STELE_LET(const auto slots, read_ids(*free, "free_slots"));
            for (const Entity next : slots) builder_.set_free_slot(next);
        }
        STELE_LET(const auto readers, json.section("unread"));
        for (const Json::Member& reader : readers) STELE_TRY(unread(reader));
        return {};
    }

    Result<void> unread(const Json::Member& events) {
        STELE_TRY(events.value.expect(Json::Kind::array, "unread"));
        const Declaration* reader = schema_.find(Role::reader, events.key.text());
        if (reader == nullptr) {
            return events.key.fail("unknown reader ", quote(events.key.text()),
                                   "; declare it, or take its unread events out",
                                   suggest(events.key.text(), schema_, Role::reader));
        }
        for (const Json item : events.value.items()) {
            STELE_LET(const Value event, read_json_value(item, reader->type, reader->name));
            STELE_TRY(at(item, builder_.add_unread(reader->name, event)));
        }
        return {};
    }

    Result<void> rows(Json json) {
        STELE_TRY(json.expect_keys({"aspect", "entities"}, "the rows of a table"));
        STELE_LET(const std::string aspect, json.text_at("aspect"));
        const std::optional<Json> entities = json.find("entities");
        if (!entities) return {};
        STELE_LET(const auto ids, read_ids(*entities, "rows"));
        builder_.order_rows(ids, aspect);
        return {};
    }

    const Schema& schema_;
    const Limits& limits_;
    SnapshotBuilder builder_;
};

Result<Metadata> read_metadata(Json root) {
    STELE_LET(const auto members, root.section("metadata"));
    Metadata metadata;
    for (const Json::Member& member : members) {
        STELE_LET(const Value value,
                  read_json_value(member.value, TypeKind::string,
                                  "metadata" + field_step(printable(member.key.text()))));
        metadata.emplace(member.key.text(), value.as_string());
    }
    STELE_TRY(check_metadata(metadata));
    return metadata;
}

Result<Snapshot> read_world(Json root, std::string_view source, const Limits& limits) {
    STELE_TRY(root.expect_keys(
        {"format", "version", "metadata", "schema", "resources", "entities", "layout", "origins"},
        "a world"));
    const std::optional<Json> described = root.find("schema");
    STELE_LET(const Schema schema, described ? read_json_schema(*described, limits) : Schema());
    STELE_TRY(check_json_weight(root, source, schema, limits));
    STELE_LET(Metadata metadata, read_metadata(root));
    STELE_LET(const Snapshot snapshot, WorldReader(schema, limits).read(root, source));
    STELE_LET(const Origins origins, read_json_origins(root, limits));
    return settle_origins(snapshot.with_metadata(std::move(metadata)), origins, Edited::by_hand);
}

} // namespace

Result<void> detail::check_format(Json root, std::string_view kind) {
    const std::optional<Json> format = root.find("format");
    if (!format || format->text() != cat("stele-", kind)) {
        return Error(ErrorCode::foreign,
                     cat("not a stele ", kind, ": the JSON's \"format\" is ",
                         format ? quote(format->text()) : "missing", ", not \"stele-", kind, "\""));
    }
    const std::optional<Json> version = root.find("version");
    if (!version) return root.fail("a ", kind, " needs \"version\": ", json_format_version);
    STELE_LET(const Value number, read_json_value(*version, TypeKind::u32, "version"));
    if (number.as_uint() > json_format_version) {
        return newer_format(number.as_uint(), json_format_version);
    }
    if (number.as_uint() == 0) return version->fail("there is no format version 0");
    return {};
}

Result<Snapshot> from_json(std::string_view text, const Limits& limits) {
    return read_document(
        text, "world", "a stele world in JSON", "entities", limits,
        [&](Json root, std::string_view source) { return read_world(root, source, limits); });
}

} // namespace stele
