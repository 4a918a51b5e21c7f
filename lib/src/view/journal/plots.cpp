#include "view/journal/plots.hpp"

#include "base/text.hpp"
#include "format/json/read.hpp"
#include "journal/read/read_ahead.hpp"
#include "journal/read/scan.hpp"
#include "schema/field_path.hpp"
#include "view/frame.hpp"
#include "view/journal/question.hpp"
#include "view/journal/run_rows.hpp"

namespace stele::detail {
namespace {

/// Finds one number in worlds of any schema.
class PlotProbe {
  public:
    static Result<PlotProbe> of(const Question& question) {
        PlotProbe probe;
        const std::string_view role = question.text("role");
        if (role != "components" && role != "relations" && role != "resources") {
            return invalid("there is no role called ", quote(role));
        }
        probe.role_ = role == "components"  ? Role::component
                      : role == "relations" ? Role::relation
                                            : Role::resource;
        STELE_LET(probe.entity_, question.entity("entity"));
        STELE_LET(probe.target_, question.entity("target"));
        probe.type_name_ = question.text("type");
        probe.field_ = question.text("field");
        return probe;
    }

    /// Null if the world has no such number.
    Value in(const Snapshot& world) {
        if (&world.schema() != &resolved_for_.schema()) resolve(world);
        std::optional<Value> value = type_ == nullptr ? std::nullopt : whole_value(world);
        if (value) value = value_at(type_->type, std::move(*value), steps_);
        // An optional in an optional is a list of its value.
        while (value && value->kind() == Value::Kind::list && value->size() == 1) {
            value = value->item(0);
        }
        return value && is_number(value->kind()) ? std::move(*value) : Value();
    }

  private:
    static bool is_number(Value::Kind kind) {
        return kind == Value::Kind::integer || kind == Value::Kind::big_integer ||
               kind == Value::Kind::f32 || kind == Value::Kind::f64;
    }

    void resolve(const Snapshot& world) {
        resolved_for_ = world;
        type_ = world.schema().find(role_, type_name_);
        if (type_ == nullptr) return;
        auto parsed = parse_path(type_->type, field_);
        if (std::holds_alternative<Fault>(parsed)) {
            type_ = nullptr;
            return;
        }
        steps_ = std::get<0>(std::move(parsed));
        // Keys are found by their text, and a browser writes floats in its own way.
        for (PathStep& step : steps_) {
            if (step.container->kind() != TypeKind::map) continue;
            const Result<Value> key =
                parse_value(std::string_view(step.text).substr(1, step.text.size() - 2),
                            step.container->element().fields()[0].type, type_name_);
            if (key) step.text = key_step(*key);
        }
    }

    [[nodiscard]] std::optional<Value> whole_value(const Snapshot& world) const {
        if (role_ == Role::resource) return world.resource(type_name_);
        if (role_ == Role::component) return world.get(entity_, type_name_);
        for (Pair& pair : world.pairs(type_name_, entity_)) {
            if (pair.target == target_) return std::move(pair.payload);
        }
        return std::nullopt;
    }

    Role role_ = Role::component;
    Entity entity_;
    Entity target_;
    std::string type_name_;
    std::string field_;

    /// It keeps alive the schema that the other two point into.
    Snapshot resolved_for_;
    const Declaration* type_ = nullptr;
    std::vector<PathStep> steps_;
};

/// One run's line, made in the order of its ticks.
class PlotLine : NonCopyable {
  public:
    /// It reads ahead among the ticks of `ahead`.
    PlotLine(JournalReader reader, const Extent& ahead, PlotProbe probe)
        : reader_(std::move(reader)), ahead_(reader_, ahead, false), probe_(std::move(probe)) {}

    [[nodiscard]] JournalReader& reader() { return reader_; }

    Result<void> add(Tick tick) {
        STELE_LET(Value value, tick < lost_until_ ? Value() : read(tick));
        points_.push_back(Value::list({tick_text(tick), std::move(value)}));
        return {};
    }

    Value finish() { return Value::list(std::move(points_)); }

  private:
    Result<Value> read(Tick tick) {
        const Result<TickWithWorld> found = ahead_.take(tick);
        if (failed_with(found, ErrorCode::not_found)) return Value();
        if (failed_with(found, ErrorCode::damaged)) {
            STELE_LET(const Extent all, reader_.extent());
            lost_until_ = ticks_lost_with(reader_, all, tick).end;
            return Value();
        }
        STELE_TRY(found);
        const std::optional<Snapshot>& world = found->world;
        return world ? probe_.in(*world) : Value();
    }

    JournalReader reader_;
    ReadAhead ahead_;
    PlotProbe probe_;
    Tick lost_until_ = 0;
    std::vector<Value> points_;
};

Value finished_lines(std::deque<PlotLine>& lines) {
    std::vector<Value> all;
    all.reserve(lines.size());
    for (PlotLine& line : lines) all.push_back(line.finish());
    return Value::list(std::move(all));
}

} // namespace

Result<Value> plot_values(std::span<const Journal> journals, const Question& question) {
    // Between the two it ends at a keyframe, from which the next question starts at no cost.
    constexpr std::size_t fewest_ticks = 600;
    constexpr std::size_t most_ticks = 2000;
    STELE_LET(const TickRange asked, question.ticks());
    STELE_LET(const PlotProbe probe, PlotProbe::of(question));
    std::deque<PlotLine> lines;
    std::vector<Extent> ticks;
    for (const Journal& journal : journals) {
        JournalReader reader = JournalAccess::new_reader(journal);
        STELE_LET(const Extent all, reader.extent());
        lines.emplace_back(std::move(reader), ticks.emplace_back(all.within(asked)), probe);
    }
    std::optional<Tick> tick = first_in_any(ticks, 0);
    for (std::size_t count = 0; tick && count < most_ticks; ++count) {
        if (count >= fewest_ticks) {
            STELE_LET(const std::optional<TickRow> row, sound_row(lines[0].reader(), *tick));
            if (row && row->is_keyframe()) break;
        }
        for (PlotLine& line : lines) STELE_TRY(line.add(*tick));
        tick = first_in_any(ticks, *tick + 1);
    }
    return Value::object(
        {{"end", tick_text(tick.value_or(asked.end))}, {"lines", finished_lines(lines)}});
}

Result<Value> plot_samples(std::span<const Journal> journals, const Question& question) {
    STELE_LET(const PlotProbe probe, PlotProbe::of(question));
    std::deque<PlotLine> lines;
    for (const Journal& journal : journals) {
        lines.emplace_back(JournalAccess::new_reader(journal), Extent(), probe);
    }
    for (std::string_view rest = question.text("ticks"); !rest.empty();) {
        const std::string_view word = rest.substr(0, rest.find(' '));
        rest.remove_prefix(std::min(word.size() + 1, rest.size()));
        const std::optional<Tick> tick = parse_all<Tick>(word);
        if (!tick) return invalid(quote(word), " is not a tick");
        for (PlotLine& line : lines) {
            STELE_LET(const std::optional<TickRow> row, sound_row(line.reader(), *tick));
            if (row) STELE_TRY(line.add(row->keyframe));
        }
    }
    return finished_lines(lines);
}

} // namespace stele::detail
