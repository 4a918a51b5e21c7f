#include "evolve/fill_defaults.hpp"

#include "snapshot/values.hpp"

namespace stele::detail {
namespace {

class ZeroObject final : public DefaultObject {
  public:
    explicit ZeroObject(const Type& type) : type_(type) {}

    [[nodiscard]] Value value() const override {
        Packed zero;
        (void)pack_value(type_, {}, zero);
        return read_value(type_, zero.cell(type_));
    }
    void open(Use use) const override { use(*this); }
    void part(std::size_t position, Use use) const override {
        const std::span<const Field> fields =
            (type_.kind() == TypeKind::map ? type_.element() : type_).fields();
        use(ZeroObject(fields.empty() ? type_.element() : fields[position].type));
    }

  private:
    const Type& type_;
};

Rule& without_unwrapping(Rule& rule) {
    return rule.unwraps ? without_unwrapping(rule.parts[0]) : rule;
}

using VisitPart = FunctionRef<void(std::size_t position, Rule& rule, Value& value)>;

/// The parts that a value has, with their positions as `DefaultObject::part` takes them.
void each_part(Rule& rule, Value& value, VisitPart visit) {
    const Type& type = *rule.to;
    if (rule.parts.empty() || value.is_null()) return;
    if (type.kind() == TypeKind::optional) {
        visit(0, rule.parts[0], can_be_null(type.element()) ? value[0] : value);
    } else if (value.kind() == Value::Kind::object) {
        for (Value::Member& member : value.edit_members()) {
            const auto at =
                static_cast<std::size_t>(type.field(member.name) - type.fields().data());
            visit(at, rule.parts[at], member.value);
        }
    } else if (type.kind() == TypeKind::map) {
        for (Value& entry : value.edit_items()) {
            for (const std::size_t i : {0U, 1U}) visit(i, rule.parts[i], entry[i]);
        }
    } else {
        for (std::size_t i = 0; i < value.items().size(); ++i) visit(i, rule.parts[0], value[i]);
    }
}

bool is_short(const Type& type, const Value& value) {
    return type.kind() == TypeKind::structure
               ? value.members().size() < type.fields().size()
               : type.kind() == TypeKind::array && value.items().size() < type.size();
}

bool lacks_anything(Rule& outer, Value& value) {
    Rule& rule = without_unwrapping(outer);
    bool found = !rule.same && is_short(*rule.to, value);
    each_part(rule, value, [&](std::size_t, Rule& inner, Value& part) {
        found = found || lacks_anything(inner, part);
    });
    return found;
}

void add_fields(Rule& rule, Value& value, const DefaultObject& object, Notes& notes) {
    const std::span<const Field> fields = rule.to->fields();
    std::vector<Value::Member>& members = value.edit_members();
    members.reserve(fields.size());
    for (std::size_t i = 0; i < fields.size(); ++i) {
        if (value.find(fields[i].name) != nullptr) continue;
        object.part(i, [&](const DefaultObject& field) {
            members.push_back({fields[i].name, field.value()});
        });
        if (std::exchange(rule.parts[i].default_noted, true)) continue;
        notes.insert(
            {What::defaulted, rule.parts[i].subject, "to " + abbreviate(members.back().value)});
    }
}

void fill_from(const DefaultObject& object, Rule& outer, Value& value, Notes& notes) {
    Rule& rule = without_unwrapping(outer);
    const bool short_array = rule.to->kind() == TypeKind::array && is_short(*rule.to, value);
    Value whole_array = short_array ? object.value() : Value();
    object.open([&](const DefaultObject& opened) {
        each_part(rule, value, [&](std::size_t position, Rule& inner, Value& part) {
            if (!lacks_anything(inner, part)) return;
            opened.part(position,
                        [&](const DefaultObject& own) { fill_from(own, inner, part, notes); });
        });
        if (rule.to->kind() == TypeKind::structure) add_fields(rule, value, opened, notes);
    });
    if (!short_array) return;
    std::vector<Value>& items = value.edit_items();
    while (items.size() < rule.to->size()) items.push_back(std::move(whole_array[items.size()]));
}

} // namespace

void fill_defaults(Rule& rule, Value& value, const Storable* storable, const Defaults& defaults,
                   Notes& notes) {
    const auto fill = [&](const DefaultObject& object) {
        if (value.is_null()) {
            value = object.value();
        } else {
            fill_from(object, rule, value, notes);
        }
    };
    if (storable == nullptr || rule.to->is_tag()) return fill(ZeroObject(*rule.to));
    defaults(*storable, fill);
}

} // namespace stele::detail
