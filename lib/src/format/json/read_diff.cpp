// A diff's JSON form, back into changes. Keys that it does not know are passed over, since later
// versions may add some.
#include <stele/codec.hpp>

#include "base/text.hpp"
#include "format/json/read.hpp"
#include "schema/suggest.hpp"

namespace stele {

using namespace detail;

namespace {

using Subject = Change::Subject;

std::string misspelling_of(Json change, std::string_view key) {
    for (const Json::Member& member : change.members()) {
        if (!suggest(member.key.text(), std::array{key}).empty()) {
            return cat("; is ", quote(member.key.text()), " meant for it?");
        }
    }
    return {};
}

/// Keys that are not known are passed over, so this is where a misspelt one comes to light.
Error lacks(Json change, std::string_view key) {
    return change.fail("this change needs the key ", quote(key), misspelling_of(change, key));
}

/// One of the enum's values from `first` to `last`, by its name. The caller takes `others` too.
template <class E>
Result<E> read_choice(Json change, std::string_view key, E first, E last,
                      std::initializer_list<std::string_view> others = {}) {
    const std::optional<Json> json = change.find(key);
    if (!json) return lacks(change, key);
    STELE_TRY(json->expect(Json::Kind::string, key));
    NearestName nearest(json->text());
    for (const std::string_view other : others) nearest.offer(other);
    for (auto number = static_cast<int>(first); number <= static_cast<int>(last); ++number) {
        if (to_string(static_cast<E>(number)) == json->text()) return static_cast<E>(number);
        nearest.offer(to_string(static_cast<E>(number)));
    }
    return json->fail("unknown ", key, " ", quote(json->text()), nearest.advice());
}

/// What the change is about: its role, type and subject.
Result<void> read_topic(Json json, Change& change) {
    STELE_LET(const std::string what, change.op == Change::Op::schema ? json.text_at("what") : "");
    if (what == to_string(Subject::value)) {
        change.subject = Subject::value;
    } else if (change.op == Change::Op::schema) {
        if (what == "version") return {};
        if (what == to_string(Subject::module)) {
            change.subject = Subject::module;
        } else {
            STELE_LET(change.role, read_choice(json, "what", roles.front(), roles.back(),
                                               {"version", "module", "value"}));
        }
        STELE_LET(change.type, json.text_at("name"));
        if (change.type.empty()) return lacks(json, "name");
        return {};
    }
    for (const Role role : roles) {
        if (!json.find(to_string(role))) continue;
        if (!change.type.empty()) return json.fail("a change can name only one type");
        change.role = role;
        STELE_LET(change.type, json.text_at(to_string(role)));
        if (change.type.empty()) return json.fail("the name of the ", to_string(role), " is empty");
    }
    if (change.op < Change::Op::order) return {};
    const bool order = change.op == Change::Op::order;
    STELE_LET(change.subject, read_choice(json, order ? "side" : "what", Subject::targets,
                                          order ? Subject::sources : Subject::resource));
    return {};
}

std::vector<std::string_view> keys_needed(const Change& change) {
    switch (change.is_leaf() ? Change::Op::set : change.op) {
    case Change::Op::schema: return {};
    case Change::Op::spawn:
    case Change::Op::despawn: return {"entity"};
    case Change::Op::add: return {"entity", "component", "new"};
    case Change::Op::remove: return {"entity", "component", "old"};
    case Change::Op::link:
    case Change::Op::unlink: return {"entity", "relation", "target"};
    case Change::Op::order: return {"entity", "relation", "old", "new"};
    case Change::Op::layout: return {"old", "new"};
    default:
        if (change.role == Role::resource) return {"field"};
        if (change.role == Role::relation) return {"entity", "target", "field"};
        return {"entity", "component", "field"};
    }
}

Result<Change> read_change(Json json) {
    STELE_TRY(json.expect(Json::Kind::object, "a change"));
    STELE_LET(const Change::Op op, read_choice(json, "op", Change::Op::schema, Change::Op::layout));
    Change change{.op = op};
    STELE_TRY(read_topic(json, change));
    for (const std::string_view key : keys_needed(change)) {
        if (!json.find(key)) return lacks(json, key);
    }
    if (change.is_leaf()) {
        STELE_LET(change.field, json.text_at("field"));
        if (!json.find("old") && !json.find("new")) return lacks(json, "new");
        // Without one of them, it adds or removes a map's key.
        for (const char* key : {"old", "new"}) {
            if (!json.find(key) && !misspelling_of(json, key).empty()) return lacks(json, key);
        }
    }
    for (const Json::Member& member : json.members()) {
        const std::string_view key = member.key.text();
        if (key == "entity" || key == "target") {
            STELE_LET(const Entity id, read_id(member.value, key));
            (key == "entity" ? change.entity : change.target) = id;
        } else if (key == "old" || key == "new") {
            STELE_LET(Value value, read_untyped(member.value));
            (key == "old" ? change.before : change.after) = std::move(value);
        }
    }
    return change;
}

Result<std::vector<Change>> read_changes(Json root, std::string_view source) {
    if (!root.find("changes")) return root.fail("a diff needs the key \"changes\"");
    STELE_LET(const auto items, root.list("changes"));
    std::vector<Change> changes;
    JsonTree one(source);
    for (const Json postponed : items) {
        STELE_LET(const Json json, one.resume(postponed));
        STELE_LET(Change change, read_change(json));
        changes.push_back(std::move(change));
    }
    return changes;
}

} // namespace

Result<std::vector<Change>> changes_from_json(std::string_view text, const Limits& limits) {
    return read_document(text, "diff", "a stele diff", "changes", limits, read_changes);
}

} // namespace stele
