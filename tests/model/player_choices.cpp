// Random arguments, most of which make sense.
#include "model/player.hpp"

namespace model {

Entity Player::any_entity() {
    if (depth_ > 1 && random_.one_in(3)) return focus_;
    if (random_.one_in(20)) return hub_;
    return living_.empty() || random_.one_in(4) ? random_.of(recent_) : random_.of(living_);
}

/// One that a value or a pair of the type may name.
Entity Player::entity_for(Type type) {
    const Entity entity = any_entity();
    return entity.is_local() && !info[type].transient() ? Entity() : entity;
}

Type Player::any_of(std::span<const Type> types) {
    for (;;) {
        if (const Type type = random_.of(types); extended_ || !info[type].late) return type;
    }
}

Datum Player::any_datum(Type type, bool by_name) {
    Datum datum;
    if (!info[type].tag) datum.n = static_cast<int>(random_.below(1000));
    // A text of more than 4 KiB gets pages of its own.
    if (type == bag) datum.length = random_.below(!setup_.big && random_.one_in(20) ? 9000 : 30);
    if ((type == bag || type == likes) && !by_name) datum.cache = datum.n + 1;
    return datum;
}

Part Player::any_part(Type type) {
    return {type, any_datum(type), info[type].relation ? entity_for(type) : Entity()};
}

Command Player::any_command(Op op, Type type) {
    Command command{{type}, op, any_entity()};
    const bool adds = op == Op::add || op == Op::set || op == Op::insert;
    if (op != Op::despawn && (!adds || random_.one_in(3))) {
        for (int tries = 0; tries < 4; ++tries) {
            if (info[type].relation ? !subject_.ask(Question::targets, type, command.entity).empty()
                                    : subject_.get(type, command.entity, {}).has_value()) {
                break;
            }
            command.entity = any_entity();
        }
    }
    command.by_name = info[type].late || (op < Op::edit && random_.one_in(4));
    command.datum = any_datum(type, command.by_name);
    if (!info[type].relation) return command;

    const Entities targets = subject_.ask(Question::targets, type, command.entity);
    const bool known = !targets.empty() && random_.below(8) < (adds ? 2U : 7U);
    command.target = known ? random_.of(targets) : any_entity();
    if (op == Op::remove_sources || op == Op::clear) command.entity = {};
    if (op == Op::remove_targets || op == Op::clear) command.target = {};
    if (op == Op::insert || op == Op::move) {
        const std::size_t end = setup_.roomy ? 150 : 4;
        if (!random_.one_in(3)) command.placement.in_targets = random_.below(end);
        if (!random_.one_in(3)) command.placement.in_sources = random_.below(end);
        if (!setup_.options[type].ordered) command.op = adds ? Op::add : Op::remove;
    }
    return command;
}

/// One that can wait.
Command Player::any_command() {
    if (random_.one_in(8)) return any_command(Op::despawn, armor);
    if (random_.one_in(2)) {
        const Op op = random_.of(std::array{Op::add, Op::set, Op::remove});
        return any_command(op, any_of(components));
    }
    const Op op = random_.of(std::array{Op::add, Op::add, Op::set, Op::set, Op::insert, Op::move,
                                        Op::remove, Op::remove_targets, Op::remove_sources});
    return any_command(op, any_of(relations));
}

Spawn Player::any_spawn(Spawn::Form form, bool local) {
    using Form = Spawn::Form;
    Spawn request{form, local};
    if (form == Form::many || form == Form::many_from_template) {
        const bool crowd = setup_.big && !local && living_.size() < 3500;
        request.count =
            crowd ? 600 + random_.below(2000) : 1 + random_.below(setup_.roomy ? 80 : 4);
    }
    if (form == Form::one || form == Form::many) {
        request.shape = local ? shapes.size() - 1 - random_.below(2) : random_.below(shapes.size());
        for (const Type type : shapes[request.shape]) request.parts.push_back(any_part(type));
        return request;
    }
    if (!local && random_.one_in(2)) {
        request.own_armor = any_datum(armor).n;
        if (form == Form::many_from_template) {
            request.needed = {entity_for(needs), entity_for(needs)};
        }
    }
    for (std::size_t i = type_count; i-- != 0;) {
        const auto type = Type(i);
        if ((info[type].late && !extended_) || (type == needs && request.own_armor)) continue;
        if (local ? info[type].transient() && random_.one_in(2) : random_.one_in(4)) {
            request.parts.push_back(any_part(type));
        }
    }
    return request;
}

/// A `plain` one goes by tables alone.
Filter Player::any_filter(Aspect aspect, bool plain) {
    Filter filter{aspect, random_.one_in(2)};
    for (std::size_t left = random_.below(3); left != 0; --left) {
        const Type type = random_.one_in(2) ? any_of(components) : any_of(relations);
        Term term{type, random_.one_in(2), info[type].aspect != aspect || random_.one_in(8)};
        if (info[type].relation && random_.one_in(2)) {
            term.target = any_command(Op::remove, type).target;
        }
        if (!plain || (!term.looked_up && !term.target)) filter.terms.push_back(term);
    }
    for (std::size_t left = random_.one_in(5) ? 4 : 0; left != 0; --left) {
        const Type type = any_of(components);
        if (info[type].aspect == aspect) filter.any_of.push_back(type);
    }
    filter.parents_first = !plain && random_.one_in(6);
    return filter;
}

std::size_t Player::any_reader() {
    for (;;) {
        const std::size_t reader = random_.below(readers.size());
        if (extended_ || !readers[reader].late) return reader;
    }
}

} // namespace model
