#include "transform/diff/filter.hpp"

#include "schema/field_path.hpp"
#include "schema/list.hpp"
#include "schema/suggest.hpp"
#include "transform/diff/compare.hpp"

#include <cmath>

namespace stele {
namespace detail {

std::optional<std::string_view> steps_after(std::string_view path, std::string_view start) {
    if (!path.starts_with(start)) return std::nullopt;
    const std::string_view rest = path.substr(start.size());
    if (rest.empty() || rest[0] == '.' || rest[0] == '[') return rest;
    return std::nullopt;
}

namespace {

bool is_near(const Value& a, const Value& b, double tolerance) {
    if (a.kind() != b.kind()) return false;
    const auto near_values = [&](const Value& x, const Value& y) {
        return is_near(x, y, tolerance);
    };
    switch (a.kind()) {
    case Value::Kind::f32:
    case Value::Kind::f64:
        return a == b || std::abs(a.as_double() - b.as_double()) <= tolerance ||
               (std::isnan(a.as_double()) && std::isnan(b.as_double()));
    case Value::Kind::list:
        return a.size() == b.size() && std::ranges::equal(ListView(a), ListView(b), near_values);
    case Value::Kind::object:
        return std::ranges::equal(a.members(), b.members(), [&](const auto& x, const auto& y) {
            return x.name == y.name && near_values(x.value, y.value);
        });
    default: return a == b;
    }
}

bool is_ignored(const DiffFilter& filter, std::string_view type, std::string_view steps = {}) {
    return std::ranges::any_of(filter.ignore, [&](const std::string& name) {
        const auto unwanted = steps_after(name, type);
        return unwanted && steps_after(steps, *unwanted);
    });
}

bool same_part(const DiffFilter& filter, std::string_view type, const std::string& steps,
               const Value& a, const Value& b) {
    if (is_ignored(filter, type, steps)) return true;
    if (a.kind() != Value::Kind::object || b.kind() != Value::Kind::object) {
        return filter.tolerance ? is_near(a, b, *filter.tolerance) : a == b;
    }
    const auto all_in = [&](const Value& one, const Value& other) {
        return std::ranges::all_of(one.members(), [&](const Value::Member& member) {
            const std::string step = steps + field_step(member.name);
            const Value* twin = other.find(member.name);
            if (twin == nullptr) return is_ignored(filter, type, step);
            return &one == &b || same_part(filter, type, step, member.value, *twin);
        });
    };
    return all_in(a, b) && all_in(b, a);
}

class ChangeFilter {
  public:
    ChangeFilter(const DiffFilter& filter, const Snapshot& before, const Snapshot& after)
        : filter_(filter), focus_(filter), schemas_{&before.schema(), &after.schema()} {}

    void apply(std::vector<Change>& changes) const {
        std::erase_if(changes, [&](const Change& change) { return !keeps(change); });
    }

  private:
    [[nodiscard]] bool keeps(const Change& change) const {
        if (change.op == Op::layout && filter_.ignore_layout) return false;
        if (filter_.tolerance && change.before && change.after &&
            is_near(*change.before, *change.after, *filter_.tolerance)) {
            return false;
        }
        if (change.op == Op::schema && !change.is_leaf() && only_ignored_fields_differ(change)) {
            return false;
        }
        return in_focus(change) && chosen(change) && !ignored(change);
    }

    [[nodiscard]] bool in_focus(const Change& change) const {
        if (focus_.on_all()) return true;
        if (!change.entity && !change.is_leaf()) return false;
        return focus_.has(change.entity) ||
               (filter_.incoming && change.target && focus_.has(change.target));
    }

    static std::string steps_of(const Change& change) { return join_path("", change.field); }

    [[nodiscard]] bool chosen(const Change& change) const {
        if (filter_.only.empty()) return true;
        if (change.type.empty()) return false;
        const std::string steps = steps_of(change);
        return std::ranges::any_of(filter_.only, [&](const std::string& name) {
            const auto wanted = steps_after(name, change.type);
            return wanted && (steps_after(steps, *wanted) || steps_after(*wanted, steps));
        });
    }

    [[nodiscard]] bool ignored(const Change& change) const {
        if (filter_.ignore.empty() || change.type.empty()) return false;
        if (change.role == Role::reader) {
            for (const Schema* schema : schemas_) {
                const Declaration* reader = schema->find(Role::reader, change.type);
                if (reader != nullptr && is_ignored(filter_, reader->relation)) return true;
            }
        }
        return is_ignored(filter_, change.type, steps_of(change));
    }

    [[nodiscard]] bool only_ignored_fields_differ(const Change& change) const {
        if (!change.before || !change.after || change.before->kind() != Value::Kind::object) {
            return false;
        }
        const auto without_them = [&](Value description) {
            Value fields = description.take("fields");
            if (fields.is_null()) fields = Value::list({});
            std::erase_if(fields.edit_items(), [&](const Value& field) {
                return is_ignored(filter_, change.type, field_step(field["name"].as_string()));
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

Focus::Focus(const DiffFilter& filter, DiffWindow window)
    : DiffWindow(window), filter_(filter), entities_(filter.entities) {
    if (on_all()) return;
    std::ranges::sort(entities_);
    lowest_ = entities_.front().index();
    spread_ = entities_.back().index() - lowest_;
}

bool Focus::has_type(std::string_view name) const {
    const auto names_it = [&](const std::string& one) {
        return steps_after(one, name).has_value();
    };
    return (filter_.only.empty() || std::ranges::any_of(filter_.only, names_it)) &&
           !is_ignored(filter_, name);
}

void apply_filter(const DiffFilter& filter, const Snapshot& before, const Snapshot& after,
                  std::vector<Change>& changes) {
    if (!filter.empty()) ChangeFilter(filter, before, after).apply(changes);
}

bool same_inputs(const DiffFilter& filter, std::vector<RecordedInput> first,
                 std::vector<RecordedInput> second) {
    for (std::vector<RecordedInput>* inputs : {&first, &second}) {
        std::erase_if(*inputs,
                      [&](const RecordedInput& one) { return is_ignored(filter, one.type); });
    }
    return std::ranges::equal(first, second, [&](const RecordedInput& a, const RecordedInput& b) {
        return a.type == b.type && a.player == b.player &&
               same_part(filter, a.type, {}, a.value, b.value);
    });
}

FilterCheck::FilterCheck(const DiffFilter& filter) : filter_(filter) {
    for (const std::string& name : filter.ignore) unknown_.push_back({name, false});
    for (const std::string& name : filter.only) unknown_.push_back({name, true});
}

bool FilterCheck::can_be_chosen(Role role) const {
    if (filter_.entities.empty()) return true;
    return std::ranges::any_of(filter_.entities, [&](Entity entity) {
        return entity ? role <= Role::relation : role == Role::resource;
    });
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
            if (unknown.chosen && !can_be_chosen(type.role)) {
                unknown.problem =
                    cat("the ", to_string(type.role), " ", type.name, " is not part of ",
                        filter_.entities[0] ? "an entity" : "the resources");
                unknown.has_type = true;
                continue;
            }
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
    if (filter_.tolerance && (std::isnan(*filter_.tolerance) || *filter_.tolerance < 0)) {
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
