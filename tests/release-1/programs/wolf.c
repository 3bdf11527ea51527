// A C game written against release 1. It runs in a folder with wolf.npc, and prints data only.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "temperament.h"

typedef struct Prey {
    bool is_hurt;
    double distance;
} Prey;

static TmtWorld *world;

static void ok(TmtStatus status) {
    if (status != TMT_OK) {
        fprintf(stderr, "%s\n", tmt_last_error());
        exit(EXIT_FAILURE);
    }
}

static TmtHandle handle(TmtKind kind, const char *name) {
    TmtHandle found;
    ok(tmt_handle(world, kind, name, &found));
    return found;
}

static TmtHandle var(const char *name) { return handle(TMT_KIND_VAR, name); }

static void print_name(TmtHandle named) {
    char *name;
    ok(tmt_name(world, named, &name));
    printf(" %s", name);
    tmt_text_free(name);
}

static void print_value(TmtValue value) {
    const TmtData data = value.data;
    switch (value.type) {
    case TMT_NUMBER: printf(" %.17g", data.number); break;
    case TMT_BOOL: printf(" %s", data.truth ? "true" : "false"); break;
    case TMT_POINT: printf(" [%g %g %g]", data.point.x, data.point.y, data.point.z); break;
    case TMT_VARIANT: print_name(data.variant); break;
    case TMT_ITEM: printf(" #%" PRIu64, data.item); break;
    default: printf(" ?");
    }
}

static void print_decision(const char *label, const TmtDecision *made) {
    printf("%s: %" PRIu64 "@%" PRIu32, label, made->agent.key, made->agent.index);
    for (size_t step = 0; step < made->step_count; step++) {
        print_name(made->steps[step].action);
        for (size_t arg = 0; arg < made->steps[step].arg_count; arg++) print_value(made->steps[step].args[arg]);
    }
    printf(", score %.17g, changed %d, ticket %" PRIu64 ", ended", made->score, made->changed, made->ticket);
    for (size_t at = 0; at < made->ended_count; at++) printf(" %" PRIu64, made->ended[at]);
    printf(", error %d\n", made->error != NULL);
}

static void decide(const char *label, TmtAgent agent, TmtHandle entry) {
    const TmtDecision *made;
    ok(tmt_decide(world, agent, entry, &made));
    print_decision(label, made);
}

static void print_var(TmtAgent agent, const char *name) {
    TmtValue value;
    ok(tmt_get(world, agent, var(name), &value));
    printf("%s:", name);
    print_value(value);
    printf("\n");
}

static void print_whether(const char *label, char *text, const char *part) {
    printf("%s: %d\n", label, strstr(text, part) != NULL);
    tmt_text_free(text);
}

static void values(TmtAgent wolf, TmtAgent cub) {
    const double healths[] = {250, 25};
    TmtValue alarm;
    double time, day;
    ok(tmt_set_column(world, (TmtColumn){var("health"), healths, sizeof(double), TMT_NUMBER}, 2));
    ok(tmt_set(world, wolf, var("home"), tmt_point(1, 2, 3)));
    ok(tmt_set(world, wolf, var("place"), tmt_variant(handle(TMT_KIND_VARIANT, "river"))));
    ok(tmt_set(world, wolf, var("is_wet"), tmt_bool(true)));
    ok(tmt_set_world(world, var("alarm"), tmt_bool(false)));
    ok(tmt_set_time(world, 23.5 * 3600));
    ok(tmt_set_day(world, 3));
    ok(tmt_advance(world, 3600));
    ok(tmt_get_dial(world, &time, &day));
    ok(tmt_get_world(world, var("alarm"), &alarm));
    printf("time %g, day %g, alarm %d\n", time, day, alarm.data.truth);
    print_var(wolf, "health");
    print_var(wolf, "nerve");
    print_var(wolf, "is_wet");
    print_var(cub, "hurt");
}

static void choices(TmtAgent wolf, TmtAgent cub) {
    const Prey seen[] = {{true, 4}, {false, 2}, {false, 0}};
    const uint64_t ids[] = {9, 5, 6};
    const TmtHandle prey = handle(TMT_KIND_SENSE, "prey");
    TmtColumn columns[] = {{0, &seen[0].distance, sizeof(Prey), TMT_NUMBER}, {0, &seen[0].is_hurt, sizeof(Prey), TMT_BOOL}};
    const TmtDecision *made;
    const TmtFault *faults;
    const TmtStep *steps;
    TmtProposal *proposal;
    TmtSearch *search;
    bool failed, finished;
    double score, progress = 0;
    size_t count;
    char *text;

    ok(tmt_field(world, prey, "distance", &columns[0].handle));
    ok(tmt_field(world, prey, "is_hurt", &columns[1].handle));
    ok(tmt_see(world, wolf, prey, ids, 3, columns, 2));
    decide("sees", wolf, TMT_DEFAULT_ENTRY);
    ok(tmt_take_faults(world, &faults, &count));
    printf("faults: %zu, %" PRIu64 " times\n", count, faults[0].count);
    ok(tmt_fail(world, wolf, 1, &failed));
    ok(tmt_finish(world, wolf, 1, &finished));
    printf("failed %d, finished %d\n", failed, finished);

    ok(tmt_evaluate(world, wolf, TMT_DEFAULT_ENTRY, &proposal));
    ok(tmt_proposal_steps(proposal, &steps, &count, &score));
    printf("proposal: %zu, %g\n", count, score);
    ok(tmt_commit(world, proposal, &made));
    print_decision("committed", made);
    tmt_proposal_free(proposal);
    ok(tmt_fail_in(world, wolf, TMT_DEFAULT_ENTRY));
    ok(tmt_advance_agent(world, wolf, 1));

    ok(tmt_search_new(world, wolf, TMT_DEFAULT_ENTRY, &search));
    while (progress < 1) ok(tmt_search_run(search, 1, &progress));
    ok(tmt_search_explain(search, TMT_TEXT, &text));
    print_whether("the search explains", text, "chase");
    ok(tmt_search_best(search, &proposal));
    ok(tmt_commit(world, proposal, &made));
    print_decision("searched", made);
    tmt_proposal_free(proposal);
    tmt_search_free(search);

    ok(tmt_keep_events(world, 4));
    ok(tmt_emit(world, wolf, handle(TMT_KIND_EVENT, "bitten"), TMT_USUAL_AMOUNT));
    ok(tmt_explain(world, wolf, TMT_DEFAULT_ENTRY, TMT_JSON, &text));
    print_whether("the JSON explains", text, "\"event\":\"bitten\"");
    ok(tmt_decide_all(world, TMT_DEFAULT_ENTRY, &made, &count));
    for (uint64_t key = 1; key <= 2; key++) {
        for (size_t at = 0; at < count; at++) {
            if (made[at].agent.key == key) print_decision("crowd", &made[at]);
        }
    }
    printf("wanders: %d\n", made[made[0].agent.key == 1].action == handle(TMT_KIND_ACTION, "wander"));
    decide("howls", cub, handle(TMT_KIND_ENTRY, "voice"));
    ok(tmt_finish_in(world, cub, handle(TMT_KIND_ENTRY, "voice")));
    decide("howls again", cub, handle(TMT_KIND_ENTRY, "voice"));
}

static void saves(TmtAgent wolf, TmtAgent cub) {
    char *whole, *alone, *name;
    TmtAgent all[4];
    size_t count;
    ok(tmt_save(world, &whole));
    ok(tmt_write_atomically("game.ron", whole));
    ok(tmt_advance(world, 60));
    ok(tmt_load(world, whole));
    print_var(wolf, "fear");
    ok(tmt_save_agent(world, cub, &alone));
    ok(tmt_despawn(world, cub));
    printf("refusals: %d", tmt_set(world, cub, var("health"), tmt_number(1)));
    printf(" %d", tmt_set(world, wolf, var("health"), tmt_bool(true)));
    printf(" %d", tmt_spawn(world, "Wolf", 1, &cub));
    printf(" %d", tmt_spawn(world, "Bear", 5, &cub));
    printf(" %d", tmt_advance(world, -1));
    printf(" %d", tmt_advance(NULL, 1));
    printf(" %d\n", tmt_load(world, "(version:1,"));
    ok(tmt_load_agent(world, alone, &cub));
    ok(tmt_agent(world, 2, &cub));
    ok(tmt_agents(world, all, 4, &count));
    ok(tmt_archetype(world, cub, &name));
    printf("agents: %zu, %s\n", count, name);
    tmt_text_free(name);
    tmt_text_free(alone);
    tmt_text_free(whole);
}

static void edits(TmtSource *source, TmtAgent wolf) {
    static const char EDITED[] = "action nap\narchetype Wolf { decide first { nap } }\n";
    const TmtFile file = {"wolf.npc", (const uint8_t *)EDITED, sizeof EDITED - 1};
    TmtProgram *program;
    bool loaded;
    char *report;
    ok(tmt_source_apply(source, world, TMT_TEXT, &loaded, &report));
    printf("no edit: %d %d\n", loaded, report == NULL);
    ok(tmt_source_reload(source, world, TMT_JSON, &loaded, &report));
    print_whether("reloaded", report, "\"added\":[]");
    ok(tmt_program_compile("wolf.npc", &file, 1, &program));
    ok(tmt_world_reload(world, program, TMT_JSON, &report));
    print_whether("a new action", report, "\"new_actions\":[\"nap\"]");
    tmt_program_free(program);
    decide("edited", wolf, TMT_DEFAULT_ENTRY);
    printf("bad IR: %d\n", tmt_program_from_ron("()", &program));
}

int main(void) {
    TmtSource *source;
    TmtProgram *program;
    TmtWorld *first;
    TmtAgent wolf, cub;
    TmtPoint spots[32];
    size_t count;
    ok(tmt_pack_circles((TmtPoint){1, 1, 0}, 2, 0.5, spots, 32, &count));
    printf("level %d, circles %zu\n", tmt_api_level() >= TMT_API_LEVEL, count);
    ok(tmt_source_load("wolf.npc", &source));
    tmt_source_free(source);
    ok(tmt_source_poll("wolf.npc", 1, &source));
    tmt_source_free(source);
    ok(tmt_source_watch("wolf.npc", &source));
    ok(tmt_source_program(source, &program));
    ok(tmt_world_new(program, 7, &first));
    ok(tmt_world_clone(first, &world));
    tmt_world_free(first);
    tmt_program_free(program);
    ok(tmt_set_work_limit(world, 100000));
    ok(tmt_spawn(world, "Wolf", 1, &wolf));
    ok(tmt_spawn(world, "Wolf", 2, &cub));

    values(wolf, cub);
    choices(wolf, cub);
    saves(wolf, cub);
    edits(source, wolf);
    tmt_world_free(world);
    tmt_source_free(source);
    return EXIT_SUCCESS;
}
