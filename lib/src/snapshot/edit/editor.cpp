#include "snapshot/edit/editor.hpp"

#include "schema/limits.hpp"
#include "snapshot/edit/commit.hpp"

namespace stele::detail {

Editor::Editor(Snapshot base, const std::optional<Limits>& limits)
    : slots(std::move(base)), limits_(limits), room_(limits ? limits->max_bytes : UINT64_MAX) {}

void Editor::set_schema(std::shared_ptr<const Schema> schema) {
    schema_ = std::move(schema);
    for (const SchemaEntry& entry : SchemaAccess::entries(*schema_)) {
        const Declaration& type = *entry.declaration;
        const Declaration* from = base().schema().find(type.role, type.name);
        types_.push_back(
            {entry.declaration, from != nullptr && can_keep(*from, type) ? from : nullptr});
    }
}

TypeEdits& Editor::edits_of(const Declaration& type) {
    const SchemaEntry* entry = SchemaAccess::find(*schema_, type.role, type.name);
    return types_[static_cast<std::size_t>(entry - SchemaAccess::entries(*schema_).data())];
}

Result<void> Editor::link(const Declaration& type, Entity source, Entity target,
                          const Value& payload) {
    TypeEdits& own = edits_of(type);
    const Edit edit{source, target, own.values.bytes.size(), own.values.large.size()};
    if (const auto fault = pack_value(own.type->type, payload, own.values, &room_)) {
        return ran_out_of_room(*fault) && limits_ ? too_many_bytes(*limits_)
                                                  : fault->error(type.name, source);
    }
    own.edits.push_back(edit);
    return {};
}

void Editor::copy(const Declaration& type, Entity owner, Entity target, Cell value) {
    TypeEdits& own = edits_of(type);
    own.edits.push_back({owner, target, own.values.bytes.size(), own.values.large.size()});
    if (type.type.is_tag()) return;
    RowWriter out(own.values);
    out.copy(out.append(row_size(type.type)), type.type, value);
}

Result<Snapshot> Editor::commit() const { return Commit(*this, room_).run(schema_); }

} // namespace stele::detail
