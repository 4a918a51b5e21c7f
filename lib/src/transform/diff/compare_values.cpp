#include "snapshot/pages/values.hpp"
#include "transform/diff/compare.hpp"

#include <cmath>

namespace stele::detail {
namespace {

bool is_real(const Value& value) {
    return value.kind() == Value::Kind::f32 || value.kind() == Value::Kind::f64;
}

/// A number whose type changed has not changed with it.
bool same_leaf(const Value& a, const Value& b) {
    if (a.kind() == b.kind() || !is_number(a) || !is_number(b)) return a == b;
    if (is_real(a) && is_real(b)) return Value(a.as_double()) == Value(b.as_double());
    return whole_number(a) == whole_number(b);
}

/// A NaN could lose bits on its way back.
Value widened(const Value& real) {
    return std::isnan(real.as_double()) ? real : Value(real.as_double());
}

/// Whether `value`, written as the type of `other`, has its bits.
bool gives(const Value& value, Typed other) {
    Packed packed;
    return !pack_value(other.type, value, packed) &&
           same_value(other.type, packed.cell(other.type), other.cell);
}

struct Key {
    const Type& type;
    Cell cell;
    bool operator<(const Key& other) const { return std::is_lt(compare(type, cell, other.cell)); }
};

class Walk {
  public:
    Walk(const Change& pattern, std::vector<Change>& out) : pattern_(pattern), out_(out) {}

    /// `same_type` spares a comparison of the descriptions at every step.
    void value(Typed a, Typed b, bool same_type) {
        if (same_type && same_value(a.type, a.cell, b.cell)) return;
        if (parts(a, b, same_type)) return;
        Value before = read_value(a.type, a.cell);
        Value after = read_value(b.type, b.cell);
        if (same_type) return set(std::move(before), std::move(after));
        if (!same_leaf(before, after)) {
            // At their own widths, two different numbers could be written the same.
            if (is_real(before) && is_real(after) && before.kind() != after.kind()) {
                return set(widened(before), widened(after));
            }
            return set(std::move(before), std::move(after));
        }
        // Such as -0.0 and 0, which are one number but cannot both be told from the other.
        if (!gives(before, b) || !gives(after, a)) of_schema(std::move(before), std::move(after));
    }

  private:
    void set(std::optional<Value> before, std::optional<Value> after) {
        Change& change = out_.emplace_back(pattern_);
        change.field = path_.substr(path_.starts_with('.') ? 1 : 0);
        change.before = std::move(before);
        change.after = std::move(after);
    }

    void of_schema(std::optional<Value> before, std::optional<Value> after) {
        set(std::move(before), std::move(after));
        out_.back().op = Op::schema;
        out_.back().subject = Change::Subject::value;
    }

    /// Zero needs no telling.
    void one_sided(const Field& field, Cell cell, bool came) {
        if (gives({}, {field.type, cell})) return;
        under(field_step(field.name), [&] {
            Value held = read_value(field.type, cell);
            came ? of_schema(std::nullopt, std::move(held))
                 : of_schema(std::move(held), std::nullopt);
        });
    }

    template <class Visit> void under(const std::string& step, const Visit& visit) {
        path_ += step;
        visit();
        path_.resize(path_.size() - step.size());
    }

    /// False when the two have to be reported whole.
    bool parts(Typed a, Typed b, bool same_type) {
        if (is_sequence(a.type) && is_sequence(b.type)) return sequence(a, b, same_type);
        if (a.type.kind() != b.type.kind()) return false;
        switch (a.type.kind()) {
        case TypeKind::structure: structure(a, b, same_type); return true;
        case TypeKind::map: map(a, b, same_type); return true;
        case TypeKind::optional:
        case TypeKind::variant: break;
        default: return false;
        }
        const Type* held_a = held_type(a.type, a.cell.row);
        const Type* held_b = held_type(b.type, b.cell.row);
        if (held_a == nullptr || held_b == nullptr) return false;
        const Typed inner_a{*held_a, held_cell(a.type, a.cell)};
        const Typed inner_b{*held_b, held_cell(b.type, b.cell)};
        if (a.type.kind() == TypeKind::optional) return parts(inner_a, inner_b, same_type);
        const std::string& name = a.type.fields()[load_as<std::uint8_t>(a.cell.row)].name;
        if (name != b.type.fields()[load_as<std::uint8_t>(b.cell.row)].name) return false;
        under(field_step(name), [&] { value(inner_a, inner_b, same_type); });
        return true;
    }

    void structure(Typed a, Typed b, bool same_type) {
        std::vector<Cell> old_cells;
        for (const Field& field : a.type.fields()) {
            old_cells.push_back(a.cell);
            if (!same_type && b.type.field(field.name) == nullptr) one_sided(field, a.cell, false);
            a.cell = next_field(field.type, a.cell);
        }
        for (const Field& field : b.type.fields()) {
            if (const Field* old = a.type.field(field.name)) {
                const Cell old_cell =
                    old_cells[static_cast<std::size_t>(old - a.type.fields().data())];
                under(field_step(field.name), [&] {
                    value({old->type, old_cell}, {field.type, b.cell},
                          same_type || old->type == field.type);
                });
            } else {
                one_sided(field, b.cell, true);
            }
            b.cell = next_field(field.type, b.cell);
        }
    }

    bool sequence(Typed a, Typed b, bool same_type) {
        if (count_of(a.type, a.cell.row) != count_of(b.type, b.cell.row)) return false;
        const Type& old_element = a.type.element();
        const Type& element = b.type.element();
        const auto compare_all = [&](const std::vector<Cell>& before,
                                     const std::vector<Cell>& after, std::size_t first) {
            for (std::size_t i = 0; i < after.size(); ++i) {
                if (same_type && same_value(element, before[i], after[i])) continue;
                under(cat("[", first + i, "]"), [&] {
                    value({old_element, before[i]}, {element, after[i]}, same_type);
                });
            }
        };
        if (!is_large(a.type, a.cell.row) || !is_large(b.type, b.cell.row)) {
            compare_all(elements_of(a.type, a.cell), elements_of(b.type, b.cell), 0);
            return true;
        }
        const Column& before = *a.cell.tail.large;
        const Column& after = *b.cell.tail.large;
        for (std::size_t range = 0;; ++range) {
            if (same_type) range = Column::next_change(before, after, range);
            if (after.range(range) == nullptr) break;
            compare_all(cells_of(before.range(range).get(), old_element),
                        cells_of(after.range(range).get(), element), range * page_rows);
        }
        return true;
    }

    void map(Typed a, Typed b, bool same_type) {
        const auto old_entry = a.type.element().fields();
        const auto entry = b.type.element().fields();
        const auto visit = [&](const Cell* before, const Cell* after) {
            if (before != nullptr && after != nullptr && same_type &&
                same_value(b.type.element(), *before, *after)) {
                return;
            }
            const auto value_of = [](std::span<const Field> fields, Cell cell) {
                return Typed{fields[1].type, next_field(fields[0].type, cell)};
            };
            const auto whole = [](Typed part) { return read_value(part.type, part.cell); };
            const Value key = after == nullptr ? read_value(old_entry[0].type, *before)
                                               : read_value(entry[0].type, *after);
            under(key_step(key), [&] {
                if (before == nullptr) return set(std::nullopt, whole(value_of(entry, *after)));
                if (after == nullptr) return set(whole(value_of(old_entry, *before)), std::nullopt);
                value(value_of(old_entry, *before), value_of(entry, *after), same_type);
            });
        };
        const std::array cells{elements_of(a.type, a.cell), elements_of(b.type, b.cell)};
        if (same_type || old_entry[0].type == entry[0].type) {
            return join(
                cells[0], cells[1],
                [&](Cell cell) {
                    return Key{entry[0].type, cell};
                },
                visit);
        }
        // The keys' type has changed, so they match by how they are written.
        std::map<std::string, std::array<const Cell*, 2>> by_text;
        for (const Cell& cell : cells[0]) {
            by_text[to_json(read_value(old_entry[0].type, cell))][0] = &cell;
        }
        for (const Cell& cell : cells[1]) {
            by_text[to_json(read_value(entry[0].type, cell))][1] = &cell;
        }
        for (const auto& [text, sides] : by_text) visit(sides[0], sides[1]);
    }

    const Change& pattern_;
    std::vector<Change>& out_;
    std::string path_;
};

} // namespace

void compare_values(Typed before, Typed after, const Change& pattern, std::vector<Change>& out) {
    if (before.type.is_tag() && after.type.is_tag()) return;
    Walk(pattern, out).value(before, after, before.type == after.type);
}

} // namespace stele::detail
