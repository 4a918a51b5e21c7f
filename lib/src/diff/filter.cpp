#include "diff/filter.hpp"

#include "diff/compare.hpp"
#include "types/field_path.hpp"
#include "types/suggest.hpp"

#include <cmath>

namespace stele {
namespace detail {
namespace {

/// What follows `start` in `path`, if that is made of whole steps.
std::optional<std::string_view> steps_after(std::string_view path, std::string_view start) {
    if (!path.starts_with(start)) return std::nullopt;
    const std::string_view rest = path.substr(start.size());
    if (rest.empty() || rest[0] == '.' || rest[0] == '[') return rest;
    return std::nullopt;
}

bool near(const Value& a, const Value& b, double tolerance) {
    if (a.kind() != b.kind()) return false;
    const auto near_values = [&](const Value& x, const Value& y) { return near(x, y, tolerance); };
    switch (a.kind()) {
    case Value::Kind::f32:
    case Value::Kind::f64:
        return a == b || std::abs(a.as_double() - b.as_double()) <= tolerance ||
               (std::isnan(a.as_double()) && std::isnan(b.as_double()));
    case Value::Kind::list: return std::ranges::equal(a.items(), b.items(), near_values);
    case Value::Kind::object:
        return std::ranges::equal(a.members(), b.members(), [&](const auto& x, const auto& y) {
            return x.name == y.name && near_values(x.value, y.value);
        });
    default: return a == b;
    }
}

class Sieve {
  public:
    Sieve(const DiffFilter& filter, const Snapshot& before, const Snapshot& after)
        : filter_(filter), focus_(filter), schemas_{&before.schema(), &after.schema()} {}

    void sift(std::vector<Change>& changes) const {
        const bool rows_moved = std::ranges::any_of(changes, [&](const Change& change) {
            return change.op != Op::set && change.op != Op::schema && ignored(change);
        });
        std::erase_if(changes, [&](const Change& change) {
            return (rows_moved && change.subject == Change::Subject::rows) || !keeps(change);
        });
    }

  private:
    [[nodiscard]] bool keeps(const Change& change) const {
        if (change.op == Op::layout && filter_.ignore_layout) return false;
        if (filter_.tolerance && change.before && change.after &&
            near(*change.before, *change.after, *filter_.tolerance)) {
            return false;
        }
        return in_focus(change) && chosen(change) && !ignored(change) &&
               !(change.op == Op::schema && only_ignored_fields_differ(change));
    }

    [[nodiscard]] bool in_focus(const Change& change) const {
        if (focus_.on_all()) return true;
        if (!change.entity && change.op != Op::set) return false;
        return focus_.has(change.entity) ||
               (filter_.incoming && change.target && focus_.has(change.target));
    }

    static std::string steps_of(const Change& change) {
        return cat(change.field.empty() || change.field[0] == '[' ? "" : ".", change.field);
    }

    [[nodiscard]] bool chosen(const Change& change) const {
        if (filter_.only.empty()) return true;
        if (change.type.empty()) return false;
        const std::string steps = steps_of(change);
        return std::ranges::any_of(filter_.only, [&](const std::string& name) {
            const auto wanted = steps_after(name, change.type);
            return wanted && (steps_after(steps, *wanted) || steps_after(*wanted, steps));
        });
    }

    [[nodiscard]] bool ignored(std::string_view type, std::string_view steps) const {
        return std::ranges::any_of(filter_.ignore, [&](const std::string& name) {
            const auto unwanted = steps_after(name, type);
            return unwanted && steps_after(steps, *unwanted);
        });
    }

    [[nodiscard]] bool ignored(const Change& change) const {
        if (filter_.ignore.empty() || change.type.empty()) return false;
        if (change.role == Role::reader) {
            for (const Schema* schema : schemas_) {
                const Declaration* reader = schema->find(Role::reader, change.type);
                if (reader != nullptr && ignored(reader->relation, "")) return true;
            }
        }
        return ignored(change.type, steps_of(change));
    }

    [[nodiscard]] bool only_ignored_fields_differ(const Change& change) const {
        if (!change.before || !change.after || change.before->kind() != Value::Kind::object) {
            return false;
        }
        const auto without_them = [&](Value description) {
            Value fields = description.take("fields");
            if (fields.is_null()) fields = Value::list({});
            std::erase_if(fields.edit_items(), [&](const Value& field) {
                return ignored(change.type, field_step(field["name"].as_string()));
            });
            return Value::list({std::move(description), std::move(fields)});
        };
        return without_them(*change.before) == without_them(*change.after);
    }

    const DiffFilter& filter_;
    Focus focus_;
    std::array<const Schema*, 2> schemas_;
};

} // namespace

void apply_filter(const DiffFilter& filter, const Snapshot& before, const Snapshot& after,
                  std::vector<Change>& changes) {
    if (!filter.empty()) Sieve(filter, before, after).sift(changes);
}

FilterCheck::FilterCheck(const DiffFilter& filter) : tolerance_(filter.tolerance) {
    for (const auto* names : {&filter.ignore, &filter.only}) {
        for (const std::string& name : *names) unknown_.push_back({name});
    }
}

void FilterCheck::offer(const Schema& schema) {
    const auto is_known = [&](Unknown& unknown) {
        const std::string_view name = unknown.name;
        const std::string_view first_step = name.substr(0, name.find_first_of(".["));
        NearestName nearest(first_step);
        for (const SchemaEntry& entry : SchemaAccess::entries(schema)) {
            const Declaration& type = *entry.declaration;
            nearest.offer(type.name);
            const auto steps = steps_after(name, type.name);
            if (!steps) continue;
            if (steps->empty()) return true;
            const auto parsed = parse_path(type.type, steps->substr(steps->front() == '.' ? 1 : 0));
            const Fault* fault = std::get_if<Fault>(&parsed);
            if (fault == nullptr) return true;
            unknown.problem = fault->error(type.name).message();
            unknown.has_type = true;
        }
        if (!unknown.has_type) {
            unknown.problem = cat("there is no type ", quote(first_step), nearest.advice());
        }
        return false;
    };
    for (auto at = unknown_.begin(); at != unknown_.end();) {
        at = is_known(*at) ? unknown_.erase(at) : at + 1;
    }
}

Result<void> FilterCheck::outcome() const {
    if (tolerance_ && (std::isnan(*tolerance_) || *tolerance_ < 0)) {
        return invalid("the tolerance has to be 0 or more");
    }
    if (done()) return {};
    const Unknown& first = unknown_[0];
    return invalid(first.problem.empty() ? "there is no type " + quote(first.name) : first.problem);
}

} // namespace detail

bool DiffFilter::empty() const {
    return ignore.empty() && !tolerance && !ignore_layout && only.empty() && entities.empty();
}

Result<void> DiffFilter::check(const Schema& before, const Schema& after) const {
    detail::FilterCheck names(*this);
    names.offer(before);
    names.offer(after);
    return names.outcome();
}

} // namespace stele
