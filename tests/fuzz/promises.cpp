#include "fuzz/promises.hpp"

#include <algorithm>
#include <unordered_set>

namespace fuzz {

using namespace stele;

namespace {

/// Roughly the most text that one byte of a value can turn into.
std::size_t text_per_byte(const Type& type) {
    // A byte lies in one row, so its text has no name more than once.
    if (type.is_recursive()) return to_string(type).size();
    std::size_t most = 0;
    for (const Field& field : type.fields()) {
        most = std::max(most, field.name.size() + text_per_byte(field.type));
    }
    for (const Enumerator& named : type.enumerators()) most = std::max(most, named.name.size());
    if (type.fields().empty() && type.depth() > 1) most += text_per_byte(type.element());
    return most + 4;
}

/// Text repeats the names for every value, so no limit on a world bounds it.
bool text_fits(const Snapshot& snapshot) {
    std::size_t text = 0;
    for (const Role role : {Role::component, Role::relation, Role::resource, Role::reader}) {
        for (const Declaration* declared : snapshot.schema().declarations(role)) {
            const Usage usage = snapshot.usage(role, declared->name);
            text +=
                usage.bytes * text_per_byte(declared->type) + usage.count * declared->name.size();
        }
    }
    return text <= limits.max_file_bytes / 8;
}

void check_lines(std::string text) {
    std::erase(text, '\n');
    require(printable(text) == text, "text is safe on a terminal");
}

void check_same(const Snapshot& snapshot, const Result<Snapshot>& again, const std::string& form) {
    require(again, "a world reads back from " + form);
    require(again->hash() == snapshot.hash(), form + " keeps the hash");
    require(again->schema() == snapshot.schema(), form + " keeps the schema");
    require(again->metadata() == snapshot.metadata(), form + " keeps the metadata");
    require(diff(snapshot, *again).empty(), "a world does not differ from its copy in " + form);
}

/// Most mutations leave the world as it was, and checking it takes far longer than reading it.
bool is_new(std::initializer_list<Snapshot> snapshots) {
    static std::unordered_set<std::size_t> seen;
    std::string all;
    for (const Snapshot& snapshot : snapshots) {
        all += to_hex(snapshot.hash()) + to_hex(snapshot.schema().fingerprint());
        for (const auto& [name, version] : snapshot.schema().modules()) all += name;
        for (const auto& [key, value] : snapshot.metadata()) all.append(key).append(value);
    }
    return seen.insert(std::hash<std::string>()(all)).second;
}

void check_restore(World& world, const Snapshot& snapshot) {
    require(world.restore(snapshot), "a world of its schema takes a snapshot");
    require(world.check(), "a restored world is whole");
    require(world.full_snapshot().hash() == snapshot.hash(), "a restore keeps the hash");
}

/// Values go by their text, since an integer beyond 2^53 comes back as a string.
bool same_change(const Change& a, const Change& b) {
    const auto members = [](const Change& c) {
        return std::tuple(c.op, c.entity, c.role, c.type, c.target, c.field, c.subject,
                          c.before ? to_json(*c.before) : "", c.after ? to_json(*c.after) : "");
    };
    return members(a) == members(b);
}

void check_diff(const Snapshot& before, const Snapshot& after) {
    const Diff changes = diff(before, after);
    if (before.schema() == after.schema()) {
        require(changes.empty() == (before.hash() == after.hash()),
                "a diff is empty exactly when the hashes are equal");
    }
    check_lines(to_text(changes));
    const auto read = changes_from_json(to_json(changes));
    require(read, "a diff reads back");
    require(read->size() == changes.size(), "a diff keeps all its changes");
    for (const bool reverse : {false, true}) {
        const auto patched = patch(reverse ? after : before, *read,
                                   {.reverse = reverse, .limits = {.max_depth = limits.max_depth}});
        require(patched, "a diff applies");
        require(patched->hash() == (reverse ? before : after).hash(), "a patch reaches the hash");
    }
}

} // namespace

void require(bool holds, std::string_view promise) {
    if (!holds) throw std::runtime_error("broken promise: " + printable(promise));
}

void check_error(const Error& error) {
    const std::string& message = error.message();
    require(!message.empty() && printable(message) == message,
            "an error is one printable line, unlike: " + message);
}

void check_world(const Snapshot& snapshot) {
    require(verify(snapshot), "what is accepted verifies");
    if (!is_new({snapshot})) return;
    const auto bytes = to_bytes(snapshot, limits);
    require(bytes, "what is accepted can be saved under the same limits");
    check_same(snapshot, from_bytes(*bytes, limits), "binary");
    World world(snapshot.schema());
    check_restore(world, snapshot);
    if (!text_fits(snapshot)) return;
    const std::string json = to_json(snapshot);
    if (json.size() <= limits.max_file_bytes) check_same(snapshot, from_json(json, limits), "JSON");
    check_lines(to_text(snapshot));
    check_diff(Snapshot(), snapshot);
}

void check_step(const Snapshot& before, const Snapshot& after) {
    if (!is_new({before, after})) return;
    if (text_fits(before) && text_fits(after)) check_diff(before, after);
    if (before.schema() != after.schema()) return;
    World world(before.schema());
    require(world.restore(before), "a world of its schema takes a snapshot");
    check_restore(world, after);
}

void check_changes(std::span<const Change> changes) {
    std::string text = R"({"format": "stele-diff", "version": 1, "changes": [)";
    for (const Change& change : changes) {
        const Value described = describe(change);
        check_lines(to_string(described));
        text += to_json(described) + ',';
    }
    const auto again = changes_from_json(text + "]}");
    require(again, "changes read back");
    require(std::ranges::equal(changes, *again, same_change), "changes read back the same");
}

} // namespace fuzz
