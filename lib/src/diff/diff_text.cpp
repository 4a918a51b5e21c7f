#include <stele/diff.hpp>
#include <stele/show.hpp>

#include "diff/compare.hpp"
#include "types/line.hpp"
#include "types/text.hpp"

#include <algorithm>

namespace stele {

using namespace detail;

namespace {

constexpr std::size_t value_width = 120;

/// Nothing for a tag.
std::string whole_text(const std::optional<Value>& value) {
    return !value || value->members().empty() ? "" : abbreviate(*value, value_width);
}

/// Long values are shown from just before where they part.
std::string transition(const Change& change) {
    const auto text = [](const std::optional<Value>& value) {
        return value ? to_string(*value) : "(none)";
    };
    const std::string before = text(change.before);
    const std::string after = text(change.after);
    if (std::max(before.size(), after.size()) <= value_width) return cat(before, " -> ", after);
    constexpr std::size_t context = 24;
    const auto common =
        static_cast<std::size_t>(std::ranges::mismatch(before, after).in1 - before.begin());
    std::size_t start = common < 2 * context ? 0 : common - context;
    while ((before[start] & 0xC0) == 0x80) --start;
    const auto excerpt = [&](const std::string& all, const std::optional<Value>& value) {
        const bool list = value && value->kind() == Value::Kind::list;
        return cat(start == 0 ? "" : "...", cut_short(all.substr(start), value_width),
                   list ? cat(" (", value->items().size(), " elements)") : "");
    };
    return cat(excerpt(before, change.before), " -> ", excerpt(after, change.after));
}

class DiffPrinter {
  public:
    explicit DiffPrinter(const Diff& changes) : diff_(changes) {}

    std::string print() {
        // Layout follows from most structural changes, and matters to a reader only when it is all
        // there is. It sorts last.
        const bool only_layout = !diff_.empty() && diff_.changes()[0].op == Op::layout;
        for (const Change& change : diff_) {
            if (change.op == Op::schema) {
                schema(change);
            } else if (change.op != Op::layout) {
                heading(change);
                detail(change);
            } else if (only_layout) {
                layout(change);
            }
        }
        return std::move(out_);
    }

  private:
    void start(std::string line) {
        if (line != heading_) out_ += line + '\n';
        heading_ = std::move(line);
    }

    void schema(const Change& change) {
        start("~ schema");
        if (change.type.empty()) return append_line(out_, ' ', "version", transition(change));
        if (change.subject == Change::Subject::module) {
            const auto version = [](const std::optional<Value>& number) {
                return number ? "version " + to_string(*number) : "none";
            };
            return append_line(out_, ' ', "module " + change.type,
                               cat(version(change.before), " -> ", version(change.after)));
        }
        const Declaration* before = diff_.before().schema().find(change.role, change.type);
        const Declaration* after = diff_.after().schema().find(change.role, change.type);
        const std::string subject = cat(to_string(change.role), " ", change.type);
        if (before != nullptr) append_line(out_, '-', subject, to_string(*before));
        if (after != nullptr) append_line(out_, '+', subject, to_string(*after));
    }

    void layout(const Change& change) {
        start("~ layout");
        if (change.subject == Change::Subject::free_slot) {
            return append_line(out_, ' ', "next in a slot", transition(change));
        }
        if (change.subject == Change::Subject::unread) {
            const auto count = [&](const Snapshot& side) {
                const bool known = side.schema().find(Role::reader, change.type) != nullptr;
                return known ? side.usage(Role::reader, change.type).count : 0;
            };
            return append_line(out_, ' ', "unread",
                               cat("events of ", change.type, ": ", count(diff_.before()), " -> ",
                                   count(diff_.after())));
        }
        if (change.entity) {
            return append_line(
                out_, ' ', "order",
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
            return side["rows"].items().empty() ? "none" : name(side["rows"][0][1].as_entity());
        };
        append_line(out_, ' ', "order",
                    cat("rows of the table (", types, "), from ", first_row(*change.before), " -> ",
                        first_row(*change.after)));
    }

    void heading(const Change& change) {
        if (!change.entity) return start("~ resources");
        if (change.entity == entity_) return;
        entity_ = change.entity;
        whole_entity_ = change.op == Op::spawn || change.op == Op::despawn;
        start(cat(change.op == Op::spawn     ? "+ "
                  : change.op == Op::despawn ? "- "
                                             : "~ ",
                  name(change.entity)));
    }

    [[nodiscard]] std::string name(Entity entity) const {
        return label(diff_.after().alive(entity) ? diff_.after() : diff_.before(), entity);
    }

    void detail(const Change& change) {
        const std::string pair =
            change.target ? cat(change.type, " -> ", name(change.target)) : change.type;
        switch (change.op) {
        case Op::add:
        case Op::link:
            return append_line(out_, whole_entity_ ? ' ' : '+', pair, whole_text(change.after));
        case Op::remove:
        case Op::unlink:
            return append_line(out_, whole_entity_ ? ' ' : '-', pair, whole_text(change.before));
        case Op::order:
            return append_line(out_, ' ', cat(change.type, " ", to_string(change.subject)),
                               transition(change));
        case Op::set:
            return append_line(out_, ' ',
                               cat(pair,
                                   change.target                   ? ": "
                                   : change.field.starts_with('[') ? ""
                                                                   : ".",
                                   change.field),
                               transition(change));
        default: return;
        }
    }

    const Diff& diff_;
    std::string out_;
    std::string heading_;
    Entity entity_;
    bool whole_entity_ = false;
};

} // namespace

std::string to_text(const Diff& changes) { return DiffPrinter(changes).print(); }

} // namespace stele
