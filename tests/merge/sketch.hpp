// Small worlds written in a line.
#pragma once

#include "support/catch.hpp"

#include <sstream>

namespace test {

inline stele::Schema sketch_schema() {
    using stele::Type, stele::TypeKind;
    stele::Schema schema;
    schema.component("Name", TypeKind::string)
        .component("hp", TypeKind::i32)
        .component("aim", TypeKind::entity);
    schema.component("cells", Type::list(TypeKind::u8))
        .component("bag", Type::map(TypeKind::string, TypeKind::u8));
    schema.relation(
        "in", {},
        {.exclusive = true, .ordered = true, .on_target_despawn = stele::Cleanup::cascade});
    return schema.relation("sees");
}

/// Entities are parted by `|`. Each is an id, a name, and words: `hp=3` or `aim="2v0"` for a
/// component's value as JSON, `in>1v0` for a pair, `in<3v0` to put a source next in order.
inline stele::Snapshot sketch(const std::string& text,
                              const stele::Schema& schema = sketch_schema()) {
    std::string entities;
    std::istringstream all(text);
    for (std::string line; std::getline(all, line, '|');) {
        std::istringstream words(line);
        std::string id;
        std::string word;
        words >> id >> word;
        std::string components = R"("Name": {"value": ")" + word + "\"}";
        std::map<char, std::map<std::string, std::string>> lists;
        while (words >> word) {
            const std::size_t at = word.find_first_of("=<>");
            const std::string name = '"' + word.substr(0, at) + "\": ";
            const std::string rest = word.substr(at + 1);
            std::string& list = word[at] == '=' ? components : lists[word[at]][name];
            list += list.empty() ? "" : ", ";
            if (word[at] == '=') {
                list.append(name).append(rest[0] == '{' ? rest : R"({"value": )" + rest + '}');
            } else {
                list += word[at] == '>' ? R"({"target": ")" + rest + "\"}" : '"' + rest + '"';
            }
        }
        entities.append(R"({"id": ")")
            .append(id)
            .append(R"(", "components": {)")
            .append(components)
            .append("}");
        for (const auto& [sign, named] : lists) {
            entities += sign == '>' ? R"(, "relations": {)" : R"(, "sources": {)";
            for (const auto& [name, list] : named) {
                entities.append(name).append("[").append(list).append("],");
            }
            entities += '}';
        }
        entities += "},";
    }
    return *stele::from_json(R"({"format": "stele-world", "version": 1, "schema": )" +
                             to_json(describe(schema)) + R"(, "entities": [)" + entities + "]}");
}

/// Empty if they differ only in layout.
inline std::string apart(const stele::Snapshot& a, const stele::Snapshot& b) {
    return to_text(stele::diff(a, b, {.ignore_layout = true}));
}

} // namespace test
