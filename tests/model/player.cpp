#include "model/player.hpp"

namespace model {
namespace {

constexpr std::array valued_components{armor, bag, burning, sprite};
constexpr std::array valued_relations{burning_pair, follows, likes};
constexpr std::array types_with_fields{armor,   bag,   burning, burning_pair, mana,
                                       follows, knows, likes,   sprite};

/// The first of the actions, which `step` calls for more often than their weights would.
enum Steering : std::uint8_t { grow, shrink, take_snapshot, make_hub, disturb_hub };

} // namespace

const std::vector<Player::Action>& Player::actions() {
    using Form = Spawn::Form;
    using P = Player&;
    // clang-format off
    static const std::vector<Action> all{
        {"spawn_many",              8, [](P p) { return p.spawn(Form::many); }},
        {"truncate",                3, [](P p) { return p.truncate(1 + p.random_.below(p.living_.size() + 1)); }},
        {"snapshot",               30, [](P p) { return p.snapshot(p.random_.below(save_slots), Trip::none); }},
        {"add many pairs",         12, [](P p) { return p.add_many_pairs(); }},
        {"change one of many",      4, [](P p) { return p.change_one_of_many(); }},
        {"spawn",                  40, [](P p) { return p.spawn(Form::one); }},
        {"spawn_local",            12, [](P p) { return p.spawn(Form::one, true); }},
        {"template",               12, [](P p) { return p.spawn(Form::from_template); }},
        {"template, many",          6, [](P p) { return p.spawn(Form::many_from_template); }},
        {"template, local",         4, [](P p) { return p.spawn(Form::many_from_template, true); }},
        {"despawn",                40, [](P p) { return p.change(Op::despawn, std::array{armor}); }},
        {"despawn_all of a query",  1, [](P p) { return p.truncate(0); }},
        {"despawn_all of a type",   1, [](P p) { return p.despawn_all(); }},
        {"add",                    30, [](P p) { return p.change(Op::add, components); }},
        {"set",                    40, [](P p) { return p.change(Op::set, components); }},
        {"remove",                 30, [](P p) { return p.change(Op::remove, components); }},
        {"edit",                   30, [](P p) { return p.change(Op::edit, valued_components); }},
        {"set_field",              25, [](P p) { return p.change(Op::set_field, types_with_fields); }},
        {"add a pair",             80, [](P p) { return p.change(Op::add, relations); }},
        {"set a pair",             60, [](P p) { return p.change(Op::set, relations); }},
        {"insert a pair",          25, [](P p) { return p.change(Op::insert, relations); }},
        {"move a pair",            25, [](P p) { return p.change(Op::move, relations); }},
        {"remove a pair",          30, [](P p) { return p.change(Op::remove, relations); }},
        {"remove_targets",          8, [](P p) { return p.change(Op::remove_targets, relations); }},
        {"remove_sources",         10, [](P p) { return p.change(Op::remove_sources, relations); }},
        {"clear",                   2, [](P p) { return p.change(Op::clear, relations); }},
        {"edit a pair",            20, [](P p) { return p.change(Op::edit, valued_relations); }},
        {"edit_payloads",          10, [](P p) { return p.change(Op::edit_payloads, valued_relations); }},
        {"edit a resource",         6, [](P p) { const Datum datum = p.any_datum(likes);
                                                 p.subject_.set_clock(datum, p.random_.one_in(2));
                                                 return true; }},
        {"read an entity",         30, [](P p) { return p.look(); }},
        {"entities",               15, [](P p) { return p.note_all("match", p.subject_.select(p.any_filter(p.random_.of(aspects)))); }},
        {"lock",                   40, [](P p) { return p.use_lock(); }},
        {"apply a buffer",         40, [](P p) { return p.use_buffer(true); }},
        {"clear a buffer",         15, [](P p) { return p.use_buffer(false); }},
        {"shared_relation",         8, [](P p) { return p.share(); }},
        {"each",                   12, [](P p) { return p.each(Loop::each); }},
        {"range-for",               8, [](P p) { return p.each(Loop::range_for); }},
        {"each_span",               6, [](P p) { return p.each(Loop::each_span); }},
        {"each_immediate",         10, [](P p) { return p.each(Loop::each_immediate); }},
        {"sorted_by",              10, [](P p) { return p.each_sorted(Sort::by_key); }},
        {"sorted",                 10, [](P p) { return p.each_sorted(Sort::by_comparison); }},
        {"look up keys",           30, [](P p) { return p.look_up(); }},
        {"each_pair",              12, [](P p) { return p.each_pair(); }},
        {"each_target or _source",  6, [](P p) { return p.each_end(); }},
        {"par_each",                8, [](P p) { return p.par_each(); }},
        {"each_change",            10, [](P p) { return p.each_change(); }},
        {"batch",                  25, [](P p) { return p.batch(); }},
        {"read some events",       12, [](P p) { return p.read(false); }},
        {"drain",                  25, [](P p) { return p.read(true); }},
        {"on_add",                  4, [](P p) { return p.observe(Hook::add); }},
        {"on_remove",               4, [](P p) { return p.observe(Hook::remove); }},
        {"on_pair",                 4, [](P p) { return p.observe(Hook::pair); }},
        {"on_despawn",              2, [](P p) { return p.observe(Hook::despawn); }},
        {"on_restore",              1, [](P p) { return p.observe(Hook::restore); }},
        {"remove_observer",         8, [](P p) { return !p.observers_.empty() && p.subject_.forget(p.random_.of(p.observers_)); }},
        {"extend",                  3, [](P p) { return p.extend(); }},
        {"restore",                 8, [](P p) { return p.restore(false); }},
        {"restore, keep_transient",16, [](P p) { return p.restore(true); }},
        {"keep references",        12, [](P p) { return p.keep_references(); }},
        {"reload, binary",          1, [](P p) { return p.reload(Trip::binary, false); }},
        {"reload, JSON",            1, [](P p) { return p.reload(Trip::json, false); }},
        {"new world, binary",       1, [](P p) { return p.reload(Trip::binary, true); }},
        {"new world, JSON",         1, [](P p) { return p.reload(Trip::json, true); }},
        {"new world, binary file",  1, [](P p) { return p.random_.one_in(6) && p.reload(Trip::binary_file, true); }},
        {"new world, JSON file",    1, [](P p) { return p.random_.one_in(6) && p.reload(Trip::json_file, true); }},
    };
    // clang-format on
    return all;
}

Player::Player(const Setup& setup, Subject& subject)
    : setup_(setup), subject_(subject), random_(setup.seed), counts_(actions().size()) {}

void Player::step() {
    trace_.clear();
    refusal_.clear();
    fuel_ = 16;
    living_ = subject_.select({});
    const std::size_t population = living_.size();
    const Entities drawn = subject_.select({.aspect = render});
    living_.insert(living_.end(), drawn.begin(), drawn.end());
    const std::size_t fewest = setup_.big ? 2200 : setup_.roomy ? 120 : 4;
    if (population < fewest && random_.one_in(2)) {
        act(grow);
    } else if (living_.size() > 2 * fewest + 20 && random_.one_in(2)) {
        act(shrink);
    } else if (setup_.big && random_.one_in(6)) {
        // A missed mark shows only on a page that is still clean.
        act(take_snapshot);
    } else if (setup_.roomy && random_.one_in(3)) {
        act(subject_.alive(hub_) && !random_.one_in(8) ? disturb_hub : make_hub);
    } else {
        act();
    }
}

void Player::act() {
    static const std::vector<std::size_t> lots = [] {
        std::vector<std::size_t> all;
        for (std::size_t i = 0; i < actions().size(); ++i) {
            all.insert(all.end(), actions()[i].weight, i);
        }
        return all;
    }();
    if (fuel_ != 0) act(random_.of(lots));
}

void Player::act(std::size_t action) {
    const std::string_view name = actions()[action].name;
    if (depth_++ == 0) operation_ = name;
    --fuel_;
    note(name, operations_++);
    ++counts_[action].ran;
    try {
        if (actions()[action].run(*this)) ++counts_[action].effective;
    } catch (const stele::UsageError& error) {
        refusal_ = error.what();
        note("UsageError", depth_);
    } catch (const Thrown& thrown) {
        note("caught what was thrown in operation", thrown.operation);
    }
    if (random_.one_in(4)) look_up();
    --depth_;
}

void Player::react() {
    if (fuel_ == 0) return;
    if (random_.one_in(2)) act();
    if (random_.one_in(25)) throw Thrown{operations_};
}

void Player::note(std::string_view what, std::optional<int> number) {
    note(what, number ? static_cast<std::uint64_t>(*number) : UINT64_MAX);
}

void Player::note(const Notice& notice) {
    note(notice.type ? info[*notice.type].name : "no type", notice.entity);
    note("target", notice.target);
    note("kind", static_cast<std::uint64_t>(notice.kind));
    note("cause", static_cast<std::uint64_t>(notice.cause));
    note("value", notice.n);
}

bool Player::note_all(std::string_view what, const Entities& entities) {
    for (const Entity entity : entities) note(what, entity);
    note("entities in all", entities.size());
    return !entities.empty();
}

void Player::add_to(Tally& tally) const {
    const auto add = [&](const std::string& name, const Count& count) {
        tally[name].ran += count.ran;
        tally[name].effective += count.effective;
    };
    for (std::size_t i = 0; i < counts_.size(); ++i) {
        add(std::string(actions()[i].name), counts_[i]);
    }
    for (unsigned bits = 0; bits < 24; ++bits) {
        stele::RelationOptions options{(bits & 1) != 0, (bits & 2) != 0, (bits & 4) != 0,
                                       static_cast<stele::Cleanup>(bits / 8)};
        std::string name = "pairs under ";
        name += to_string(options.on_target_despawn);
        if (options.exclusive) name += ", exclusive";
        if (options.ordered) name += ", ordered";
        if (options.allow_self) name += ", allow_self";
        for (const Type type : relations) {
            options.aspect = setup_.options[type].aspect;
            add(name, options == setup_.options[type] ? pair_counts_[type] : Count{});
        }
    }
}

} // namespace model
