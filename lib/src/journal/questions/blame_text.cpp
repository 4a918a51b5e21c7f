#include <stele/questions.hpp>
#include <stele/show.hpp>

#include "schema/field_path.hpp"
#include "transform/diff/lines.hpp"

#include <algorithm>

namespace stele {

using namespace detail;

namespace {

class BlamePrinter {
  public:
    BlamePrinter(const Blame& blame, const TextStyle& style)
        : blame_(blame),
          lines_(style, [&blame](Entity handle, bool) { return label(blame.world, handle); }) {}

    std::string print() {
        std::vector<const BlamedField*> fields;
        fields.reserve(blame_.fields.size());
        for (const BlamedField& field : blame_.fields) fields.push_back(&field);
        std::ranges::stable_sort(fields, std::greater(), [](const BlamedField* field) {
            return field->cause ? std::optional(field->cause->tick) : std::nullopt;
        });
        std::string out = cat(blame_.entity ? label(blame_.world, blame_.entity) : "resources",
                              " at tick ", blame_.tick, fields.empty() ? ": no fields\n" : "\n");
        std::string last_heading;
        for (const BlamedField* field : fields) {
            const std::string title = heading(*field);
            if (std::exchange(last_heading, title) != title) out += cat("== ", title, "\n");
            out += field->cause ? changed(*field, *field->cause) : unchanged(*field);
        }
        return out + to_text(blame_.unseen);
    }

  private:
    [[nodiscard]] std::string heading(const BlamedField& field) const {
        if (!field.cause) {
            return cat("unchanged since tick ", blame_.earliest,
                       blame_.from_start ? ", the start of the recording" : "");
        }
        const Cause& cause = *field.cause;
        if (cause.since + 1 != cause.tick) {
            return "one of " + to_string(TickRange{cause.since + 1, cause.tick + 1});
        }
        std::string text = cat("tick ", cause.tick);
        for (const RecordedInput& input : cause.inputs) text += "  " + to_string(input);
        return text;
    }

    [[nodiscard]] std::string subject(const BlamedField& field) const {
        if (!field.target) return join_path(field.type, field.field);
        return cat(field.type, " -> ", label(blame_.world, field.target),
                   field.field.empty() ? "" : ": ", field.field);
    }

    static bool is_tag(const std::optional<Value>& value) {
        return value && value->kind() == Value::Kind::object && value->members().empty();
    }

    std::string unchanged(const BlamedField& field) {
        lines_.line(' ', subject(field),
                    !field.value          ? "(not there)"
                    : is_tag(field.value) ? ""
                                          : lines_.short_text(*field.value, true));
        return lines_.take();
    }

    /// `note` goes at the end of the first line.
    std::string change(const BlamedField& field, const std::optional<Value>& before,
                       const std::optional<Value>& after, const std::string& note) {
        if (field.type.empty()) {
            lines_.line('-', to_string(blame_.entity), "");
        } else if ((!before && is_tag(after)) || (!after && is_tag(before))) {
            lines_.line(after ? '+' : '-', subject(field), "");
        } else {
            lines_.leaf(subject(field), {.before = before, .after = after});
        }
        std::string text = lines_.take();
        return note.empty() ? text : text.insert(text.find('\n'), cat("  (", note, ")"));
    }

    std::string changed(const BlamedField& field, const Cause& cause) {
        const std::string event = cause.op == Change::Op::spawn     ? "spawned"
                                  : cause.op == Change::Op::despawn ? "despawned"
                                  : cause.op == Change::Op::schema  ? "with a new schema"
                                                                    : "";
        if (cause.writes.empty()) return change(field, cause.before, cause.after, event);
        std::string text;
        for (const SystemWrite& write : cause.writes) {
            const bool is_event = !event.empty() && (!write.before || !write.after);
            text += change(field, write.before, write.after,
                           cat(is_event ? event + " " : "", write.system.empty()
                                                                ? "after the last checkpoint"
                                                                : "by " + quote(write.system)));
        }
        return text;
    }

    const Blame& blame_;
    DiffLines lines_;
};

} // namespace

std::string to_text(const Blame& blame, const TextStyle& style) {
    return BlamePrinter(blame, style).print();
}

} // namespace stele
