#include <stele/diff.hpp>
#include <stele/show.hpp>

#include "diff/compare.hpp"
#include "diff/line.hpp"
#include "types/text.hpp"

namespace stele {

using namespace detail;

namespace {

constexpr std::size_t value_width = 120;

std::string value_text(const std::optional<Value>& value) {
    return value ? abbreviate(*value, value_width) : "(none)";
}

/// Nothing for a tag.
std::string whole_text(const std::optional<Value>& value) {
    return !value || value->members().empty() ? "" : value_text(value);
}

std::string transition(const Change& change) {
    std::string before = value_text(change.before);
    std::string after = value_text(change.after);
    if (change.before && change.after && change.before->kind() == Value::Kind::list &&
        change.after->kind() == Value::Kind::list &&
        std::max(before.size(), after.size()) > value_width) {
        before += cat(" (", change.before->items().size(), " elements)");
        after += cat(" (", change.after->items().size(), " elements)");
    }
    return cat(before, " -> ", after);
}

class DiffPrinter {
  public:
    explicit DiffPrinter(const Diff& changes) : diff_(changes) {}

    std::string print() {
        std::size_t layout = 0;
        for (const Change& change : diff_) {
            if (change.op == Op::layout) {
                ++layout;
            } else if (change.op == Op::schema) {
                schema(change);
            } else {
                heading(change);
                detail(change);
            }
        }
        // Layout follows from most structural changes, and matters to a reader only when it is all
        // there is.
        if (layout != 0 && out_.empty())
            out_ = "~ layout\n    the same contents, in another order or with other free slots; "
                   "the JSON form has the details\n";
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
        const Declaration* before = diff_.before().schema().find(change.role, change.type);
        const Declaration* after = diff_.after().schema().find(change.role, change.type);
        const std::string subject = cat(to_string(change.role), " ", change.type);
        if (before != nullptr) append_line(out_, '-', subject, to_string(*before));
        if (after != nullptr) append_line(out_, '+', subject, to_string(*after));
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
