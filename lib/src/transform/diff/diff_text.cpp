#include <stele/diff.hpp>
#include <stele/show.hpp>

#include "schema/field_path.hpp"
#include "transform/diff/align.hpp"
#include "transform/diff/compare.hpp"
#include "transform/diff/lines.hpp"

#include <algorithm>
#include <charconv>

namespace stele {

using namespace detail;

namespace {

using Changes = std::span<const Change>;

/// Nothing for a tag.
std::string whole_text(const std::optional<Value>& value) {
    return !value || value->members().empty() ? "" : abbreviate(*value, value_width);
}

/// The list and index of a `set` of one short element.
std::optional<std::pair<std::string_view, std::size_t>> cell_of(const Change& change) {
    const std::string_view field = change.field;
    if (change.op != Op::set || !change.before || !change.after || !field.ends_with(']') ||
        change.after->kind() >= Value::Kind::list || change.before->kind() >= Value::Kind::list ||
        change.after->kind() == Value::Kind::string) {
        return std::nullopt;
    }
    const std::size_t open = field.rfind('[');
    std::size_t index = 0;
    const auto [end, problem] = std::from_chars(&field[open + 1], &field.back(), index);
    if (problem != std::errc() || end != &field.back()) return std::nullopt;
    return std::pair(field.substr(0, open), index);
}

class DiffPrinter {
  public:
    DiffPrinter(const Diff& changes, const TextStyle& style)
        : diff_(changes), out_(style, [&changes](Entity handle, bool after) {
              const Snapshot& world = after ? changes.after() : changes.before();
              return world.alive(handle) ? label(world, handle) : cat(handle, " (dead)");
          }) {}

    std::string print() {
        Entities despawned;
        for (const Change& change : diff_) {
            if (change.op == Op::despawn) despawned.push_back(change.entity);
            if (change.op == Op::link) {
                places_.try_emplace({change.type, change.entity, change.target});
            }
        }
        for (const Change& change : diff_) {
            if (change.op == Op::order) note_order(change);
        }
        const IdMap roots = cascade_roots(diff_.before(), despawned);
        std::map<Entity, std::vector<Changes>> by_root;
        for (Changes rest = diff_.changes(); !rest.empty() && rest[0].op != Op::layout;) {
            const Change& first = rest[0];
            if (first.op == Op::schema && !first.is_leaf()) {
                schema(take(rest, 1)[0]);
                continue;
            }
            const auto is_other = [&](const Change& change) {
                return change.entity != first.entity || change.op == Op::layout;
            };
            const Entity root = mapped(roots, first.entity);
            std::vector<Changes>& group = by_root[root];
            group.insert(root == first.entity ? group.begin() : group.end(),
                         take(rest, static_cast<std::size_t>(std::ranges::find_if(rest, is_other) -
                                                             rest.begin())));
        }
        for (const auto& [root, group] : by_root) {
            for (const Changes& changes : group) {
                const bool is_root = &changes == group.data();
                out_.nest(!is_root);
                entity(changes, is_root ? group.size() - 1 : 0);
            }
        }
        // Layout follows from most structural changes, and matters to a reader only when it is all
        // there is. It sorts last.
        if (!diff_.empty() && diff_.changes()[0].op == Op::layout) {
            for (const Change& change : diff_) layout(change);
        }
        return out_.take();
    }

  private:
    struct Moved {
        Entity entity;
        std::string place;
    };

    static Changes take(Changes& rest, std::size_t count) {
        return std::exchange(rest, rest.subspan(count)).first(count);
    }

    void section(std::string_view title) {
        if (std::exchange(section_, title) != title) out_.heading('~', title);
    }

    [[nodiscard]] std::string name(Entity entity) const {
        return label(diff_.after().alive(entity) ? diff_.after() : diff_.before(), entity);
    }

    void schema(const Change& change) {
        section("schema");
        if (change.type.empty()) return out_.leaf("version", change);
        if (change.subject == Change::Subject::module) {
            const auto version = [](const std::optional<Value>& number) {
                return number ? "version " + to_string(*number) : "none";
            };
            return out_.line(' ', "module " + change.type,
                             out_.arrow(version(change.before), version(change.after)));
        }
        const Declaration* before = diff_.before().schema().find(change.role, change.type);
        const Declaration* after = diff_.after().schema().find(change.role, change.type);
        const std::string subject = cat(to_string(change.role), " ", change.type);
        if (before != nullptr) out_.line('-', subject, to_string(*before));
        if (after != nullptr) out_.line('+', subject, to_string(*after));
    }

    void layout(const Change& change) {
        section("layout");
        if (change.subject == Change::Subject::free_slot) {
            return out_.leaf("next in a slot", change);
        }
        if (change.subject == Change::Subject::resource) {
            for (const auto& [field, before] : change.before->members()) {
                out_.leaf(field, {.before = before, .after = (*change.after)[field]});
            }
            return;
        }
        if (change.subject == Change::Subject::unread) {
            const auto count = [&](const Snapshot& side) {
                const bool known = side.schema().find(Role::reader, change.type) != nullptr;
                return known ? side.usage(Role::reader, change.type).count : 0;
            };
            return out_.line(' ', "unread",
                             cat("events of ", change.type, ": ", count(diff_.before()), " -> ",
                                 count(diff_.after())));
        }
        if (change.entity) {
            return out_.line(
                ' ', "order",
                cat(change.type, " ", to_string(change.subject), " of ", name(change.entity)));
        }
        if (!change.after) return;
        std::string types;
        for (const char* role : {"components", "relations"}) {
            for (const Value& type : (*change.after)[role].items()) {
                types += (types.empty() ? "" : ", ") + type.as_string();
            }
        }
        const auto first_row = [&](const Value& side) {
            return side["rows"].size() == 0 ? "none" : name(side["rows"].item(0)[1].as_entity());
        };
        out_.line(' ', "order",
                  cat("rows of the table (", types, "), from ", first_row(*change.before), " -> ",
                      first_row(*change.after)));
    }

    /// The place of a new pair is told with its link. What is left of an `order` is those that
    /// moved.
    void note_order(const Change& change) {
        const std::span<const Value> after = change.after->items();
        std::array<std::vector<Value>, 2> others;
        std::unordered_map<Entity, std::size_t> places;
        const auto place = [&](std::size_t i) {
            return cat("place ", i + 1, " of ", after.size());
        };
        for (std::size_t i = 0; i < after.size(); ++i) {
            const Entity other = after[i].as_entity();
            const bool sources = change.subject == Change::Subject::sources;
            const auto link = places_.find(
                {change.type, sources ? other : change.entity, sources ? change.entity : other});
            if (link != places_.end()) {
                link->second +=
                    cat(link->second.empty() ? "" : ", ", place(i), sources ? " there" : " here");
            } else {
                places.emplace(other, i);
                others[1].emplace_back(other);
            }
        }
        for (const Value& other : change.before->items()) {
            if (places.contains(other.as_entity())) others[0].push_back(other);
        }
        std::vector<Moved>& moved = moved_[&change];
        for (const Hunk& hunk : align(ListView(others[0]), ListView(others[1]))) {
            for (std::size_t i = hunk.new_first; i < hunk.new_end; ++i) {
                const Entity other = others[1][i].as_entity();
                moved.push_back({other, place(places.at(other))});
            }
        }
    }

    void entity(Changes changes, std::size_t followers) {
        const Change& first = changes[0];
        if (std::ranges::all_of(changes, [&](const Change& change) {
                return change.op == Op::order && moved_.at(&change).empty();
            })) {
            return;
        }
        // With a filter by type, the spawn or despawn itself is not among the changes.
        whole_ =
            first.entity && diff_.before().alive(first.entity) != diff_.after().alive(first.entity);
        out_.heading(!whole_                             ? '~'
                     : diff_.after().alive(first.entity) ? '+'
                                                         : '-',
                     cat(first.entity ? name(first.entity) : "resources",
                         followers == 0 ? "" : cat(", and ", followers, " by cascade")));
        while (!changes.empty()) {
            if (!move(changes) && !cells(changes)) single(take(changes, 1)[0]);
        }
    }

    [[nodiscard]] std::string subject_of(const Change& change, std::string_view field) const {
        if (!change.target) return join_path(change.type, field);
        return cat(change.type, " -> ", name(change.target), field.empty() ? "" : ": ", field);
    }

    /// Its payload and its place.
    [[nodiscard]] std::string link_text(const Change& link) const {
        const std::string payload = whole_text(link.after);
        const std::string& place = places_.at({link.type, link.entity, link.target});
        return place.empty() ? payload : cat(payload, payload.empty() ? "(" : " (", place, ")");
    }

    bool move(Changes& rest) {
        if (rest.size() < 2 || rest[0].op != Op::unlink || rest[1].op != Op::link ||
            rest[0].type != rest[1].type ||
            !diff_.after().schema().find(Role::relation, rest[1].type)->options.exclusive) {
            return false;
        }
        const Changes both = take(rest, 2);
        const auto end = [&](const Change& change, const std::string& more) {
            return cat(name(change.target), more.empty() ? "" : " ", more);
        };
        out_.line(' ', both[0].type,
                  "moved from " + out_.arrow(end(both[0], whole_text(both[0].before)),
                                             end(both[1], link_text(both[1]))));
        return true;
    }

    bool cells(Changes& rest) {
        const auto start = cell_of(rest[0]);
        std::size_t count = 1;
        while (start && count < rest.size() && rest[count].role == rest[0].role &&
               rest[count].type == rest[0].type && rest[count].target == rest[0].target &&
               cell_of(rest[count]) == std::pair(start->first, start->second + count)) {
            ++count;
        }
        if (count == 1) return false;
        const Changes run = take(rest, count);
        out_.run(subject_of(run[0], start->first), start->second, run);
        return true;
    }

    void single(const Change& change) {
        const std::string subject = subject_of(change, change.field);
        switch (change.op) {
        case Op::add: return out_.line(whole_ ? ' ' : '+', subject, whole_text(change.after));
        case Op::link: return out_.line(whole_ ? ' ' : '+', subject, link_text(change));
        case Op::remove:
        case Op::unlink: return out_.line(whole_ ? ' ' : '-', subject, whole_text(change.before));
        case Op::order:
            for (const Moved& one : moved_.at(&change)) {
                out_.line(' ',
                          cat(change.type,
                              change.subject == Change::Subject::sources ? " <- " : " -> ",
                              name(one.entity)),
                          "now in " + one.place);
            }
            return;
        case Op::schema:
        case Op::set: return out_.leaf(subject, change);
        default: return;
        }
    }

    const Diff& diff_;
    DiffLines out_;
    std::string_view section_;
    bool whole_ = false;
    /// For each link, by relation, source and target.
    std::map<std::tuple<std::string_view, Entity, Entity>, std::string> places_;
    std::map<const Change*, std::vector<Moved>> moved_;
};

} // namespace

std::string to_text(const Diff& changes, const TextStyle& style) {
    return DiffPrinter(changes, style).print();
}

} // namespace stele
