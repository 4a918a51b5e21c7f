// A merge's conflicts as text and as JSON, and the choices that come back in that JSON.
#include <stele/codec.hpp>
#include <stele/merge.hpp>

#include "format/json/document.hpp"
#include "format/json/read.hpp"
#include "schema/value_text.hpp"

#include <array>

namespace stele {

using namespace detail;

namespace {

Value choice_of(const Conflict& conflict) {
    if (!conflict.decision) return {};
    if (std::holds_alternative<Both>(*conflict.decision)) return "both";
    const Side* side = std::get_if<Side>(&*conflict.decision);
    return side != nullptr ? Value(to_string(*side))
                           : Value::object({{"value", std::get<Value>(*conflict.decision)}});
}

/// A line for each member, since people edit these.
void write_conflict(TextOut& out, const Conflict& conflict) {
    std::vector<Value::Member> members{{"problem", conflict.problem},
                                       {"if_ours", conflict.if_ours},
                                       {"if_theirs", conflict.if_theirs}};
    if (!conflict.if_both.empty()) members.push_back({"if_both", conflict.if_both});
    members.push_back({"choice", choice_of(conflict)});
    members.push_back({"id", conflict.id});
    members.push_back({"kind", to_string(conflict.kind)});
    if (conflict.entity) members.push_back({"entity", conflict.entity});
    if (!conflict.type.empty()) {
        members.push_back({std::string(to_string(conflict.role)), conflict.type});
    }
    if (conflict.target) members.push_back({"target", conflict.target});
    if (!conflict.field.empty()) members.push_back({"field", conflict.field});
    if (!conflict.despawned.empty()) {
        members.push_back({"despawner", to_string(conflict.despawner)});
        members.push_back(
            {"despawned", Value::list({conflict.despawned.begin(), conflict.despawned.end()})});
    }
    if (conflict.base) members.push_back({"base", *conflict.base});
    if (conflict.ours) members.push_back({"ours", *conflict.ours});
    if (conflict.theirs) members.push_back({"theirs", *conflict.theirs});
    const char* separator = "{";
    for (const auto& [key, value] : members) {
        out.text += cat(std::exchange(separator, ","), "\n      \"", key, "\": ");
        out.json(value);
    }
    out.text += "\n    }";
}

Result<void> read_decision(Json conflict, Decisions& decisions) {
    STELE_TRY(conflict.expect_keys({"problem",   "if_ours",   "if_theirs", "if_both",   "choice",
                                    "id",        "kind",      "entity",    "component", "relation",
                                    "resource",  "input",     "reader",    "target",    "field",
                                    "despawner", "despawned", "base",      "ours",      "theirs"},
                                   "a conflict"));
    const std::optional<Json> choice = conflict.find("choice");
    const std::optional<Json> id = conflict.find("id");
    if (!id) return conflict.fail(R"(a conflict needs its "id")");
    STELE_TRY(id->expect(Json::Kind::string, "id"));
    if (!choice || choice->is(Json::Kind::null)) return {};
    if (const std::optional<Json> own = choice->find("value")) {
        STELE_LET(Value value, read_untyped(*own));
        decisions.emplace(id->text(), std::move(value));
    } else if (choice->text() == "ours" || choice->text() == "theirs") {
        decisions.emplace(id->text(), choice->text() == "ours" ? Side::ours : Side::theirs);
    } else if (choice->text() == "both") {
        decisions.emplace(id->text(), Both{});
    } else {
        return choice->fail(
            "choice: ", choice->mismatch(R"("ours", "theirs", "both", {"value": ...} or null)"));
    }
    return {};
}

std::string effect_of(const Conflict& conflict, const Decision& decision) {
    if (const Value* own = std::get_if<Value>(&decision)) {
        return "it becomes " + abbreviate(*own, 120);
    }
    const Side* side = std::get_if<Side>(&decision);
    return side == nullptr       ? "both:   " + conflict.if_both
           : *side == Side::ours ? "ours:   " + conflict.if_ours
                                 : "theirs: " + conflict.if_theirs;
}

} // namespace

std::string_view to_string(Side side) { return side == Side::ours ? "ours" : "theirs"; }

std::string_view to_string(Conflict::Kind kind) {
    constexpr std::array<std::string_view, 11> names{
        "value",  "despawn_edit", "despawn_reference", "exclusive", "cycle", "order",
        "schema", "identity",     "version",           "new_field", "insert"};
    return names.at(static_cast<std::size_t>(kind));
}

std::string to_text(const Merge& merge) {
    std::string out;
    for (const std::string& notice : merge.notices) out += cat("note: ", notice, "\n");
    for (const Conflict& conflict : merge.conflicts) {
        if (!conflict.decision) continue;
        out += cat("decided: ", conflict.problem, "\n    ", effect_of(conflict, *conflict.decision),
                   "\n");
    }
    for (const Conflict& conflict : merge.conflicts) {
        if (conflict.decision) continue;
        out += cat("conflict: ", conflict.problem, "\n    ", effect_of(conflict, Side::ours),
                   "\n    ", effect_of(conflict, Side::theirs), "\n");
        if (!conflict.if_both.empty()) out += cat("    ", effect_of(conflict, Both{}), "\n");
    }
    return out;
}

void stream_json(const Merge& merge, const TextSink& sink) {
    JsonDocument document("stele-merge", sink);
    document.text += cat(",\n  \"merged\": ", merge.world ? "true" : "false");
    document.list("conflicts", merge.conflicts,
                  [&](const Conflict& conflict) { write_conflict(document, conflict); });
    document.list("renumbered", merge.renumbered, [&](const Renumbered& one) {
        document.json(
            Value::object({{"side", to_string(one.side)}, {"from", one.from}, {"to", one.to}}));
    });
    document.list("notices", merge.notices, [&](const std::string& text) { document.json(text); });
    document.finish();
}

std::string to_json(const Merge& merge) {
    return collect_text([&](const TextSink& sink) { stream_json(merge, sink); });
}

Result<Decisions> decisions_from_json(std::string_view text, const Limits& limits) {
    const auto read = [](Json root, std::string_view) -> Result<Decisions> {
        STELE_LET(const auto conflicts, root.list("conflicts"));
        Decisions decisions;
        for (const Json conflict : conflicts) STELE_TRY(read_decision(conflict, decisions));
        return decisions;
    };
    return read_document(text, "merge", "the conflicts of a stele merge", {}, limits, read);
}

} // namespace stele
