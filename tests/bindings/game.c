// Uses the bindings of awkward.npc, from its folder.
#include <assert.h>

#include "awkward.h"

int main(void) {
    TmtSource *source;
    TmtProgram *program;
    TmtWorld *world;
    TmtAgent agent;
    AwkwardNames names;
    const TmtDecision *made;
    assert(!tmt_source_load("awkward.npc", &source) && !tmt_source_set_contract(source, AWKWARD_CONTRACT));
    assert(!tmt_source_program(source, &program) && !tmt_world_new(program, 1, &world));
    assert(!awkward_resolve(world, &names) && !tmt_spawn(world, "Odd", 1, &agent));
    assert(!tmt_decide(world, agent, names.entries.main, &made));
    assert(awkward_action(&names, made->steps).kind == AWKWARD_UNKNOWN_);

    uint64_t id = 7;
    double three = 3;
    TmtColumn columns[] = {
        {names.fields.default_.size, &three, 0, TMT_NUMBER},
        {names.fields.default_.struct_, &names.variants.Gait[AWKWARD_GAIT_SELF], 0, TMT_VARIANT},
    };
    assert(!tmt_see(world, agent, names.senses.default_, &id, 1, columns, 2));
    assert(!tmt_set(world, agent, names.inputs.int_, tmt_bool(true)));
    assert(!tmt_set(world, agent, names.inputs.type, tmt_variant(names.variants.Gait[AWKWARD_GAIT_SLOW_TROT_])));
    assert(!tmt_decide(world, agent, names.entries.main, &made));
    AwkwardAction action = awkward_action(&names, made->steps);
    assert(action.kind == AWKWARD_MOVE && action.args.move.item0 == 7);
    assert(action.args.move.variant1 == AWKWARD_GAIT_SELF && action.args.move.number3 == 6 && action.args.move.truth4);
    return 0;
}
