// A tick's inputs, each as a page of one row. Nothing is compressed, so reading them takes memory
// only in proportion to their bytes.
//
// Each starts with an even number that is not 0. So the first byte is neither the zero that starts
// a stub of pieces, nor the '[' that starts the JSON of version 1.
#include "journal/rows/inputs.hpp"

#include "base/text.hpp"
#include "format/binary/wire.hpp"
#include "format/json/read.hpp"
#include "snapshot/pages/values.hpp"
#include "snapshot/validate/validate.hpp"
#include "world/api/step.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

/// An input's first number is this times the position of its type from 1, plus the flag.
constexpr std::uint64_t type_step = 4;
constexpr std::uint64_t has_player = 2;

void put_column(Bytes& out, const Column& column);

/// A page's bytes, and its large values.
void put_contents(Bytes& out, ByteView bytes, std::span<const Column> large) {
    put_sized(out, bytes);
    put_number(out, large.size());
    for (const Column& column : large) put_column(out, column);
}

void put_column(Bytes& out, const Column& column) {
    put_number(out, column.range_end());
    column.each_range([&](std::uint32_t, const Range& range) {
        put_number(out, range.leaves.size());
        for (const Leaf& leaf : range.leaves) {
            put_number(out, leaf.page->rows);
            put_number(out, leaf.page->stride);
            put_contents(out, leaf.page->bytes(), leaf.large);
        }
    });
}

Leaf leaf_of(ByteView bytes, std::size_t rows, std::size_t stride) {
    const auto fill = [&](std::byte* to) { copy_bytes(to, bytes.data(), bytes.size()); };
    return {make_page(rows, stride, bytes.size(), fill), {}};
}

Column read_column(WireReader& in, std::size_t depth);

/// These two make a tree of pages and nothing more. After a failure of `in` it is of no use.
Leaf read_contents(WireReader& in, std::size_t rows, std::size_t stride, std::size_t depth) {
    const ByteView bytes = in.bytes(in.count());
    if (!in.require(rows != 0 && stride != 0 && rows <= bytes.size() / stride)) return {};
    Leaf leaf = leaf_of(bytes, rows, stride);
    for (std::size_t left = in.count(); left != 0 && !in.failed(); --left) {
        leaf.large.push_back(read_column(in, depth + 1));
    }
    return leaf;
}

Column read_column(WireReader& in, std::size_t depth) {
    std::vector<Column::Update> ranges;
    const std::size_t count = in.number(Column::max_ranges);
    while (in.require(count != 0 && depth <= max_large_depth) && ranges.size() != count) {
        std::vector<Leaf> leaves;
        for (std::size_t left = in.count(); left != 0 && !in.failed(); --left) {
            const std::size_t rows = in.number(page_rows);
            const std::size_t stride = in.number(UINT32_MAX);
            leaves.push_back(read_contents(in, rows, stride, depth));
        }
        if (!in.require(!leaves.empty())) break;
        ranges.push_back(
            {static_cast<std::uint32_t>(ranges.size()), make_range(std::move(leaves))});
    }
    return Column().with(ranges);
}

Result<RecordedInput> read_input(WireReader& in, std::span<const Declaration* const> types) {
    const std::size_t code = in.number(UINT32_MAX);
    if (code % 2 != 0 || code < type_step || code / type_step > types.size()) {
        return invalid("an input is of no declared type");
    }
    const Declaration& declared = *types[code / type_step - 1];
    const auto player = static_cast<PlayerId>((code & has_player) != 0 ? in.number(UINT32_MAX) : 0);
    const std::size_t stride = row_size(declared.type);
    Leaf leaf;
    if (!is_flat(declared.type)) {
        leaf = read_contents(in, 1, stride, 0);
    } else if (const ByteView row = in.bytes(stride); !in.failed()) {
        leaf = leaf_of(row, 1, stride);
    }
    if (in.failed()) return invalid("the bytes of ", declared.name, " do not add up");
    const Column column(make_range({leaf}));
    if (const char* problem = check_column(column, declared.type, Keying::dense, {})) {
        return invalid(declared.name, ": ", problem);
    }
    const Cell cell{leaf.page->data.get(), tail_of(leaf)};
    return RecordedInput{declared.name, read_value(declared.type, cell), player};
}

Result<std::vector<RecordedInput>> read_json_inputs(const Schema& schema, std::string_view text) {
    JsonTree tree(text);
    STELE_LET(const Json root, tree.parse());
    std::vector<RecordedInput> inputs;
    for (const Json item : root.items()) {
        const std::optional<Json> type = item.find("type");
        const std::optional<Json> given = item.find("value");
        const Declaration* declared = type ? schema.find(Role::input, type->text()) : nullptr;
        if (declared == nullptr || !given) return invalid("an input is of no declared type");
        STELE_LET(Value value, read_json_value(*given, declared->type, declared->name));
        RecordedInput& input = inputs.emplace_back(RecordedInput{declared->name, std::move(value)});
        if (const std::optional<Json> player = item.find("player")) {
            const auto number = parse_all<decltype(input.player)>(player->text());
            if (!number) return invalid("a player is not a number");
            input.player = *number;
        }
    }
    return inputs;
}

} // namespace

Result<std::string> pack_inputs(const Schema& schema, std::span<const RecordedInput> inputs,
                                const Limits& limits) {
    if (inputs.empty()) return std::string();
    const std::vector<const Declaration*> types = schema.declarations(Role::input);
    std::uint64_t room = limits.max_bytes;
    Bytes out;
    for (const RecordedInput& input : inputs) {
        const auto found = std::ranges::lower_bound(types, input.type, {}, &Declaration::name);
        if (found == types.end() || (*found)->name != input.type) {
            return invalid("the schema has no input named ", quote(input.type));
        }
        const Type& type = (*found)->type;
        Packed packed;
        if (const auto fault = pack_value(type, input.value, packed, &room)) {
            return fault->error(input.type);
        }
        if (holds_entities(type) && first_local(read_value(type, packed.cell(type)))) {
            return invalid("the input ", input.type, " names a local entity");
        }
        const auto position = static_cast<std::uint64_t>(found - types.begin()) + 1;
        put_number(out, position * type_step + (input.player != 0 ? has_player : 0));
        if (input.player != 0) put_number(out, input.player);
        is_flat(type) ? append(out, packed.bytes) : put_contents(out, packed.bytes, packed.large);
    }
    return std::string(text_of(out));
}

std::string write_inputs(const Schema& schema, std::span<const RecordedInput> inputs) {
    Result<std::string> packed = pack_inputs(schema, inputs, {.max_bytes = UINT64_MAX});
    if (packed) return std::move(*packed);
    // It has the better words for a game's mistake.
    for (const RecordedInput& input : inputs) (void)checked_input(schema, input);
    misuse(packed.error().message());
}

Result<std::vector<RecordedInput>> read_inputs(const Schema& schema, std::string_view text) {
    if (text.starts_with('[')) return read_json_inputs(schema, text);
    std::vector<RecordedInput> inputs;
    if (text.empty()) return inputs;
    const std::vector<const Declaration*> types = schema.declarations(Role::input);
    for (WireReader in(bytes_of(text)); !in.at_end();) {
        STELE_LET(RecordedInput input, read_input(in, types));
        inputs.push_back(std::move(input));
    }
    return inputs;
}

} // namespace stele::detail
