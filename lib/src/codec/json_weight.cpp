// A missing field is zero, so under a schema with wide rows two bytes of text can stand for
// megabytes. Such a world is weighed before any of it is made.
#include "codec/json_read.hpp"
#include "snapshot/column.hpp"
#include "types/layout.hpp"
#include "types/limits.hpp"
#include "types/schema_access.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

/// With no wider row, the text is a fair measure of the world.
constexpr std::size_t wide_row = 256;

std::size_t widest_row(const Type& type) {
    std::size_t widest = row_size(type);
    for (const Field& field : type.fields()) widest = std::max(widest, widest_row(field.type));
    return has_element(type.kind()) ? std::max(widest, widest_row(type.element())) : widest;
}

/// Adds up rows. What is not a value of its type is left for the reader to refuse.
class Scales {
  public:
    explicit Scales(const Schema& schema) : schema_(schema) {}

    [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

    /// An object whose keys are the names of types.
    void add_all(const std::optional<Json>& section, Role role) {
        if (!section) return;
        for (const Json::Member& member : section->members()) {
            const Declaration* declared = schema_.find(role, member.key.text());
            if (declared == nullptr || declared->type.is_tag()) continue;
            const Type& type = declared->type;
            if (role == Role::component || role == Role::resource) {
                add_rows(1, type);
                add_tail(member.value, type);
                continue;
            }
            for (const Json item : member.value.items()) {
                add_rows(1, type);
                const std::optional<Json> value = role == Role::reader ? item : item.find("value");
                if (value) add_tail(*value, type);
            }
        }
    }

  private:
    void add_rows(std::uint64_t count, const Type& type) {
        bytes_ = add_weights(bytes_, count * row_size(type));
    }

    void add_tail(Json json, const Type& type) {
        if (is_flat(type)) return;
        for (const Json::Member& member : json.members()) {
            if (const Field* field = type.field(member.key.text())) {
                add_tail(member.value, field->type);
            }
        }
        if (!has_element(type.kind())) return;
        const Type& element = type.element();
        if (type.kind() == TypeKind::optional && !can_be_null(element)) {
            return add_tail(json, element);
        }
        const std::vector<Json> items = json.items();
        if (is_counted(type)) add_rows(items.size(), element);
        for (const Json item : items) {
            if (type.kind() != TypeKind::map) {
                add_tail(item, element);
            } else if (const std::vector<Json> entry = item.items(); entry.size() == 2) {
                add_tail(entry[0], element.fields()[0].type);
                add_tail(entry[1], element.fields()[1].type);
            }
        }
    }

    const Schema& schema_;
    std::uint64_t bytes_ = 0;
};

} // namespace

Result<void> check_json_weight(Json root, std::string_view source, const Schema& schema,
                               const Limits& limits) {
    std::size_t widest = 0;
    for (const SchemaEntry& entry : SchemaAccess::entries(schema)) {
        const Declaration& declared = *entry.declaration;
        if (declared.role < Role::input) widest = std::max(widest, widest_row(declared.type));
    }
    if (widest <= wide_row || source.size() <= limits.max_bytes / widest) return {};

    Scales scales(schema);
    scales.add_all(root.find("resources"), Role::resource);
    if (const std::optional<Json> layout = root.find("layout")) {
        scales.add_all(layout->find("unread"), Role::reader);
    }
    const auto entities = root.list("entities");
    STELE_TRY(entities);
    JsonTree tree(source);
    for (const Json postponed : *entities) {
        const Result<Json> entity = tree.resume(postponed);
        STELE_TRY(entity);
        scales.add_all(entity->find("components"), Role::component);
        scales.add_all(entity->find("relations"), Role::relation);
    }
    if (scales.bytes() > limits.max_bytes) return too_many_bytes(limits);
    return {};
}

} // namespace stele::detail
