// Calls every function as a C game would, and as a careless one would. It writes files in the
// current folder, where it also expects `built.ron`, the IR of examples/den.npc.

#define _POSIX_C_SOURCE 200112L

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "temperament.h"

#define EXPECT(holds) expect(holds, #holds, __LINE__)
#define OK(call) EXPECT((call) == TMT_OK)
#define REFUSED(call, status, words) EXPECT((call) == (status) && strstr(tmt_last_error(), words))
#define NEEDS(name, call) REFUSED(call, TMT_NULL_POINTER, "`" name "` is null")

static const char WOLF[] =
    "enum Place { den, river }\n"
    "input health: 0..100 = 100\n"
    "input place: Place\n"
    "world alarm: bool\n"
    "sense prey { distance: 0.. }\n"
    "event bitten\n"
    "action flee, wander, chase(prey)\n"
    "archetype Wolf {\n"
    "  tank fear { leak 2 per s }\n"
    "  rain from \"rain.csv\"\n"
    "  motive flee { when fear > 50 or alarm }\n"
    "  motive chase for p in prey { term 1 / p.distance }\n"
    "  decide first { flee, chase, fallback wander }\n"
    "}\n";
static const char RAIN[] = "event,fear\nbitten,70%\n";

static TmtProgram *program;
static TmtWorld *world;
static TmtAgent wolf, cub;
static TmtHandle health, fear, prey, distance, bitten, flee, chase, wander;

static const TmtDecision *made;
static TmtValue value;
static char *text;
static size_t count;
static bool flag;
static double real;

static void expect(bool holds, const char *source, int line) {
    if (!holds) {
        fprintf(stderr, "api.c:%d: %s\nlast error: %s\n", line, source, tmt_last_error());
        exit(EXIT_FAILURE);
    }
}

static TmtHandle handle(TmtKind kind, const char *name) {
    TmtHandle found;
    OK(tmt_handle(world, kind, name, &found));
    return found;
}

// Frees the text that the last call gave.
static bool text_has(const char *words) {
    bool has = text && strstr(text, words);
    if (!has) fprintf(stderr, "the text is: %s\n", text ? text : "null");
    tmt_text_free(text);
    return has;
}

static double number_of(TmtAgent agent, TmtHandle var) {
    OK(tmt_get(world, agent, var, &value));
    EXPECT(value.type == TMT_NUMBER);
    return value.data.number;
}

// Items 1 to `items`, of which the last is the nearest, at a distance of 2.
static void see(TmtAgent agent, size_t items) {
    static uint64_t ids[3000];
    static double distances[3000];
    for (size_t i = 0; i < items; i++) {
        ids[i] = i + 1;
        distances[i] = (double)(items + 1 - i);
    }
    TmtColumn column = {distance, distances, 0, TMT_NUMBER};
    OK(tmt_see(world, agent, prey, ids, items, &column, 1));
}

static void fresh_world(void) {
    tmt_world_free(world);
    OK(tmt_world_new(program, 7, &world));
    OK(tmt_spawn(world, "Wolf", 10, &wolf));
    OK(tmt_spawn(world, "Wolf", UINT64_MAX, &cub));
    health = handle(TMT_KIND_VAR, "health");
    fear = handle(TMT_KIND_VAR, "fear");
    prey = handle(TMT_KIND_SENSE, "prey");
    bitten = handle(TMT_KIND_EVENT, "bitten");
    flee = handle(TMT_KIND_ACTION, "flee");
    chase = handle(TMT_KIND_ACTION, "chase");
    wander = handle(TMT_KIND_ACTION, "wander");
    OK(tmt_field(world, prey, "distance", &distance));
}

// Games that are already built depend on these. They hold wherever pointers have 64 bits.
static void layouts_never_change(void) {
    EXPECT(tmt_api_level() == TMT_API_LEVEL);
    EXPECT(sizeof(TmtAgent) == 16 && sizeof(TmtPoint) == 24 && sizeof(TmtValue) == 32);
    EXPECT(sizeof(TmtFile) == 24 && sizeof(TmtFault) == 24 && sizeof(TmtStep) == 24);
    EXPECT(sizeof(TmtColumn) == 32 && offsetof(TmtColumn, type) == 24);
    EXPECT(sizeof(TmtSpan) == 8 && sizeof(TmtSkipped) == 32 && offsetof(TmtSkipped, status) == 24);
    EXPECT(sizeof(TmtStage) == 12);
    EXPECT(sizeof(TmtDecision) == 88 && offsetof(TmtDecision, changed) == 80);
}

static void agents_come_and_go(void) {
    TmtAgent all[2], heir;
    OK(tmt_agents(world, NULL, 0, &count));
    EXPECT(count == 2);
    OK(tmt_agents(world, all, 2, &count));
    EXPECT(all[0].key == 10 && all[1].key == UINT64_MAX && all[1].index == 1);
    OK(tmt_archetype(world, cub, &text));
    EXPECT(text_has("Wolf"));
    REFUSED(tmt_spawn(world, "Wolf", 10, &heir), TMT_DUPLICATE, "10");
    REFUSED(tmt_spawn(world, "Fox", 11, &heir), TMT_UNKNOWN_NAME, "`Fox`");
    OK(tmt_despawn(world, wolf));
    REFUSED(tmt_agent(world, 10, &heir), TMT_STALE_AGENT, "10");
    OK(tmt_spawn(world, "Wolf", 10, &heir));
    REFUSED(tmt_set(world, wolf, health, tmt_number(1)), TMT_STALE_AGENT, "stale");
    TmtAgent made_up = {1, UINT32_MAX, 0};
    REFUSED(tmt_decide(world, made_up, TMT_DEFAULT_ENTRY, &made), TMT_STALE_AGENT, "stale");
}

static void values_and_clocks(void) {
    OK(tmt_set(world, wolf, health, tmt_number(250)));
    EXPECT(number_of(wolf, health) == 100);
    TmtHandle place = handle(TMT_KIND_VAR, "place"), river = handle(TMT_KIND_VARIANT, "Place.river");
    OK(tmt_set(world, wolf, place, tmt_variant(river)));
    OK(tmt_get(world, wolf, place, &value));
    EXPECT(value.type == TMT_VARIANT && value.data.variant == river);
    value = tmt_bool(true);
    value.data.truth = 200;
    OK(tmt_set_world(world, handle(TMT_KIND_VAR, "alarm"), value));
    OK(tmt_get_world(world, handle(TMT_KIND_VAR, "alarm"), &value));
    EXPECT(value.type == TMT_BOOL && value.data.truth == 1);

    OK(tmt_emit(world, wolf, bitten, TMT_USUAL_AMOUNT));
    OK(tmt_emit(world, cub, bitten, 50));
    OK(tmt_set_time(world, 86399));
    OK(tmt_set_day(world, 4));
    OK(tmt_advance(world, 3));
    OK(tmt_advance_agent(world, cub, 2));
    EXPECT(fabs(number_of(wolf, fear) - (70 - 2 * 3)) < 1e-9);
    EXPECT(fabs(number_of(cub, fear) - (35 - 2 * 5)) < 1e-9);
    double day;
    OK(tmt_get_dial(world, &real, &day));
    EXPECT(real == 2 && day == 5);

    REFUSED(tmt_set(world, wolf, health, tmt_number(NAN)), TMT_BAD_VALUE, "health");
    REFUSED(tmt_set(world, wolf, health, tmt_point(1, 2, 3)), TMT_WRONG_TYPE, "health");
    value.type = 99;
    REFUSED(tmt_set(world, wolf, health, value), TMT_WRONG_TYPE, "99");
    EXPECT(tmt_set(world, wolf, bitten, tmt_number(1)) == TMT_UNKNOWN_NAME);
    EXPECT(tmt_emit(world, wolf, health, 1) == TMT_UNKNOWN_NAME);
    REFUSED(tmt_advance(world, -1), TMT_BAD_VALUE, "-1");
    REFUSED(tmt_handle(world, 0, "health", &place), TMT_BAD_VALUE, "TmtKind");
    REFUSED(tmt_name(world, 5, &text), TMT_UNKNOWN_NAME, "5");
    EXPECT(number_of(wolf, health) == 100);
}

static void columns(void) {
    double plain[] = {30, 40};
    TmtColumn column = {health, plain, 0, TMT_NUMBER};
    OK(tmt_set_column(world, column, 2));
    EXPECT(number_of(wolf, health) == 30 && number_of(cub, health) == 40);

    // As in an array of packed structs of a byte and a double.
    unsigned char packed[18] = {0};
    memcpy(packed + 1, &plain[1], 8);
    memcpy(packed + 10, &plain[0], 8);
    TmtColumn unaligned = {health, packed + 1, 9, TMT_NUMBER};
    OK(tmt_set_column(world, unaligned, 2));
    EXPECT(number_of(wolf, health) == 40 && number_of(cub, health) == 30);

    REFUSED(tmt_set_column(world, column, 1), TMT_BAD_VALUE, "too few");
    REFUSED(tmt_set_column(world, column, (size_t)-1), TMT_BAD_VALUE, "`values`");
    column.stride = 4;
    REFUSED(tmt_set_column(world, column, 2), TMT_BAD_VALUE, "stride");
    column.type = TMT_ITEM;
    EXPECT(tmt_set_column(world, column, 2) == TMT_WRONG_TYPE);
    EXPECT(number_of(wolf, health) == 40);

    uint64_t twice[] = {4, 4};
    REFUSED(tmt_see(world, wolf, prey, twice, 2, NULL, 0), TMT_DUPLICATE, "4");
    OK(tmt_see(world, wolf, prey, NULL, 0, NULL, 0));
}

static void several_columns_and_skipped_agents(void) {
    const TmtSkipped *skipped;
    float healths[] = {30.5f, NAN};
    struct { char tag; float fear; } wolves[] = {{'a', 11}, {'b', 22}};
    TmtColumn both[] = {
        {health, healths, 0, TMT_NUMBER_F32},
        {fear, &wolves[0].fear, sizeof wolves[0], TMT_NUMBER_F32},
    };
    REFUSED(tmt_set_columns(world, both, 2, 2, NULL, NULL), TMT_BAD_VALUE, "health");
    NEEDS("skipped_count", tmt_set_columns(world, both, 2, 2, &skipped, NULL));
    EXPECT(number_of(wolf, health) == 100);
    OK(tmt_set_columns(world, both, 2, 2, &skipped, &count));
    EXPECT(count == 1 && skipped->agent.key == cub.key && skipped->status == TMT_BAD_VALUE);
    EXPECT(strstr(skipped->error, "health"));
    EXPECT(number_of(wolf, health) == 30.5 && number_of(wolf, fear) == 11);
    EXPECT(number_of(cub, health) == 100 && number_of(cub, fear) == 0);

    uint64_t ids[] = {7, 8, 9};
    float distances[] = {4, 8, 2};
    TmtColumn column = {distance, distances, 0, TMT_NUMBER_F32};
    TmtSpan spans[] = {{0, 2}, {1, 2}};
    OK(tmt_see_all(world, prey, spans, 2, ids, 3, &column, 1, NULL, NULL));
    OK(tmt_decide_some(world, &cub, 1, TMT_DEFAULT_ENTRY, &made, &count));
    EXPECT(count == 1 && made->agent.key == cub.key && made->steps[0].args[0].data.item == 9);
    OK(tmt_decide(world, wolf, TMT_DEFAULT_ENTRY, &made));
    EXPECT(made->changed && made->steps[0].args[0].data.item == 7);

    TmtSpan wild[] = {{UINT32_MAX, UINT32_MAX}, {0, 0}};
    REFUSED(tmt_see_all(world, prey, wild, 2, ids, 3, &column, 1, NULL, NULL), TMT_BAD_VALUE, "span");
    OK(tmt_see_all(world, prey, wild, 2, ids, 3, &column, 1, &skipped, &count));
    EXPECT(count == 1 && skipped->agent.key == wolf.key);
    OK(tmt_despawn(world, wolf));
    TmtAgent listed[] = {cub, wolf};
    OK(tmt_decide_some(world, listed, 2, TMT_DEFAULT_ENTRY, &made, &count));
    EXPECT(count == 2 && made[0].action == wander && made[1].error);
}

static void values_at_spawn(void) {
    const char cat[] = "input home: point\naction nap\n"
                       "archetype Cat { trait zeal = 1\ntank joy { start zeal * 2 }\ndecide first { nap } }";
    TmtFile file = {"cat.npc", (const uint8_t *)cat, sizeof cat - 1};
    TmtProgram *cats;
    TmtAgent tom;
    OK(tmt_program_compile("cat.npc", &file, 1, &cats));
    tmt_world_free(world);
    OK(tmt_world_new(cats, 7, &world));
    tmt_program_free(cats);
    TmtHandle zeal = handle(TMT_KIND_VAR, "zeal");
    value = tmt_bool(true);
    REFUSED(tmt_spawn_with(world, "Cat", 1, &zeal, &value, 1, &tom), TMT_WRONG_TYPE, "zeal");
    value = tmt_number(21);
    OK(tmt_spawn_with(world, "Cat", 1, &zeal, &value, 1, &tom));
    EXPECT(number_of(tom, handle(TMT_KIND_VAR, "joy")) == 42);

    float xyzw[] = {1, 2, 3, 4};
    for (size_t stride = 0; stride <= sizeof xyzw; stride += sizeof xyzw, xyzw[2]++) {
        TmtColumn homes = {handle(TMT_KIND_VAR, "home"), xyzw, stride, TMT_POINT_F32};
        OK(tmt_set_column(world, homes, 1));
        OK(tmt_get(world, tom, homes.handle, &value));
        EXPECT(value.data.point.x == 1 && value.data.point.z == xyzw[2]);
    }
}

enum { PACK = 300 };
static double pack_fears[PACK];
static TmtSpan pack_spans[PACK];
static TmtHandle pack_actions[PACK];

static void *job(void *part) {
    uint64_t id = 7;
    double near = 2;
    TmtColumn fears = {fear, pack_fears, 0, TMT_NUMBER}, distances = {distance, &near, 0, TMT_NUMBER};
    const TmtDecision *decisions;
    size_t decided;
    OK(tmt_part_set_columns(part, &fears, 1, PACK, NULL, NULL));
    OK(tmt_part_see_all(part, prey, pack_spans, PACK, &id, 1, &distances, 1, NULL, NULL));
    OK(tmt_part_decide_all(part, TMT_DEFAULT_ENTRY, &decisions, &decided));
    for (size_t d = 0; d < decided; d++) pack_actions[decisions[d].agent.index] = decisions[d].action;
    return NULL;
}

static void parts_on_threads(void) {
    TmtAgent last;
    TmtPart *parts[2];
    pthread_t threads[2];
    for (uint32_t i = 0; i < PACK; i++) {
        if (i >= 2) OK(tmt_spawn(world, "Wolf", 100 + i, &last));
        pack_fears[i] = i % 100 + 0.5;
        pack_spans[i].count = i % 2;
    }
    REFUSED(tmt_split(world, 1, parts, 0, &count), TMT_BAD_VALUE, "0 parts");
    OK(tmt_split(world, 1, parts, 2, &count));
    EXPECT(count == 2);
    REFUSED(tmt_get(world, wolf, fear, &value), TMT_SPLIT, "joined");
    REFUSED(tmt_split(world, 1, parts, 2, &count), TMT_SPLIT, "joined");
    for (int p = 0; p < 2; p++) EXPECT(pthread_create(&threads[p], NULL, job, parts[p]) == 0);
    for (int p = 0; p < 2; p++) EXPECT(pthread_join(threads[p], NULL) == 0);
    // The step leaks 2 of fear before the decision.
    for (int i = 0; i < PACK; i++)
        EXPECT(pack_actions[i] == (pack_fears[i] - 2 > 50 ? flee : i % 2 ? chase : wander));

    TmtAgent first;
    OK(tmt_part_agents(parts[0], &first, 1, &count));
    EXPECT(first.key == wolf.key && count < PACK);
    REFUSED(tmt_part_set(parts[0], last, health, tmt_number(5)), TMT_STALE_AGENT, "this part");
    OK(tmt_part_set(parts[0], wolf, health, tmt_number(5)));
    OK(tmt_part_emit(parts[0], wolf, bitten, 10));
    OK(tmt_part_see(parts[0], cub, prey, NULL, 0, NULL, 0));
    OK(tmt_part_finish(parts[0], wolf, 1, &flag));
    EXPECT(flag);
    OK(tmt_part_fail(parts[0], wolf, 1, &flag));
    EXPECT(!flag);
    TmtAgent listed[] = {last, cub};
    OK(tmt_part_decide_some(parts[0], listed, 2, TMT_DEFAULT_ENTRY, &made, &count));
    EXPECT(count == 1 && made->agent.key == cub.key && made->action == wander);
    NEEDS("part", tmt_part_decide_all(NULL, TMT_DEFAULT_ENTRY, &made, &count));
    NEEDS("world", tmt_join(NULL));
    OK(tmt_join(world));
    EXPECT(number_of(wolf, health) == 5 && fabs(number_of(wolf, fear) - 7) < 1e-9);

    // A part that does nothing still takes its step, and a split world can be freed.
    OK(tmt_split(world, 1, parts, 2, &count));
    OK(tmt_join(world));
    EXPECT(fabs(number_of(wolf, fear) - 5) < 1e-9);
    OK(tmt_split(world, 1, parts, 2, &count));
}

static void decisions_and_tickets(void) {
    const TmtDecision *crowd;
    see(wolf, 3);
    OK(tmt_decide_all(world, TMT_DEFAULT_ENTRY, &crowd, &count));
    EXPECT(count == 2);
    const TmtDecision *hunter = crowd[0].agent.key == wolf.key ? &crowd[0] : &crowd[1];

    OK(tmt_keep_events(world, 4));
    OK(tmt_emit(world, wolf, bitten, TMT_USUAL_AMOUNT));
    OK(tmt_decide(world, wolf, handle(TMT_KIND_ENTRY, "main"), &made));
    EXPECT(made->action == flee && made->changed && made->ticket == 2 && !made->error);
    EXPECT(made->ended_count == 1 && made->ended[0] == 1);
    // The crowd's decisions are still there.
    EXPECT(hunter->action == chase && hunter->score == 0.5 && hunter->step_count == 1);
    EXPECT(hunter->steps[0].args[0].type == TMT_ITEM && hunter->steps[0].args[0].data.item == 3);

    OK(tmt_explain(world, wolf, TMT_DEFAULT_ENTRY, TMT_TEXT, &text));
    EXPECT(text_has("bitten"));
    OK(tmt_explain(world, wolf, TMT_DEFAULT_ENTRY, TMT_JSON, &text));
    EXPECT(text_has("\"choice\":\"flee\""));
    REFUSED(tmt_explain(world, wolf, TMT_DEFAULT_ENTRY, 9, &text), TMT_BAD_VALUE, "TmtFormat");

    OK(tmt_finish(world, wolf, 1, &flag));
    EXPECT(!flag);
    OK(tmt_fail(world, wolf, 2, &flag));
    EXPECT(flag);
    OK(tmt_decide(world, wolf, TMT_DEFAULT_ENTRY, &made));
    EXPECT(made->action == chase && made->ticket == 3 && made->ended_count == 0);
    OK(tmt_finish_in(world, wolf, TMT_DEFAULT_ENTRY));
    OK(tmt_decide(world, wolf, TMT_DEFAULT_ENTRY, &made));
    EXPECT(made->ticket == 4 && made->steps[0].args[0].data.item == 3);
    OK(tmt_fail_in(world, wolf, TMT_DEFAULT_ENTRY));
    OK(tmt_decide(world, wolf, TMT_DEFAULT_ENTRY, &made));
    EXPECT(made->steps[0].args[0].data.item == 2);
}

static void faults_and_limits(void) {
    const TmtFault *faults;
    uint64_t id = 1;
    OK(tmt_see(world, wolf, prey, &id, 1, NULL, 0));
    OK(tmt_decide(world, wolf, TMT_DEFAULT_ENTRY, &made));
    OK(tmt_take_faults(world, &faults, &count));
    EXPECT(count == 1 && !strcmp(faults->file, "wolf.npc") && faults->line == 12);
    EXPECT(faults->count == 1 && made->action == wander);
    OK(tmt_take_faults(world, &faults, &count));
    EXPECT(count == 0);

    see(wolf, 3000);
    OK(tmt_set_work_limit(world, 1000));
    REFUSED(tmt_decide(world, wolf, TMT_DEFAULT_ENTRY, &made), TMT_LIMIT, "limit");
    OK(tmt_decide_all(world, TMT_DEFAULT_ENTRY, &made, &count));
    EXPECT(count == 2 && made[0].action == wander && !made[0].error);
    EXPECT(made[1].agent.key == wolf.key && strstr(made[1].error, "limit"));
}

static void slices_and_proposals(void) {
    TmtSearch *search;
    TmtProposal *best, *late;
    const TmtStep *steps;
    see(wolf, 3000);
    OK(tmt_evaluate(world, wolf, TMT_DEFAULT_ENTRY, &late));
    OK(tmt_search_new(world, wolf, TMT_DEFAULT_ENTRY, &search));
    int slices = 0;
    for (real = 0; real < 1; slices++) OK(tmt_search_run(search, 500, &real));
    EXPECT(slices >= 3000 / 500);
    OK(tmt_search_explain(search, TMT_TEXT, &text));
    EXPECT(text_has("chase(3000)"));
    OK(tmt_search_best(search, &best));
    tmt_search_free(search);

    OK(tmt_commit(world, best, &made));
    EXPECT(made->action == chase && made->steps[0].args[0].data.item == 3000);
    OK(tmt_proposal_steps(best, &steps, &count, &real));
    EXPECT(count == 1 && real == 0.5 && steps[0].args[0].data.item == 3000);
    REFUSED(tmt_commit(world, best, &made), TMT_STALE_PROPOSAL, "before");
    REFUSED(tmt_commit(world, late, &made), TMT_STALE_PROPOSAL, "choice changed");
    tmt_proposal_free(best);
    tmt_proposal_free(late);
}

static void saves_and_clones(void) {
    char *save, *alone;
    TmtWorld *copy;
    OK(tmt_set(world, wolf, health, tmt_number(12)));
    OK(tmt_save(world, &save));
    OK(tmt_save_agent(world, wolf, &alone));
    OK(tmt_world_clone(world, &copy));
    OK(tmt_despawn(world, wolf));
    OK(tmt_get(copy, wolf, health, &value));
    EXPECT(value.data.number == 12);
    tmt_world_free(copy);

    TmtAgent back;
    OK(tmt_load_agent(world, alone, &back));
    EXPECT(back.key == wolf.key && number_of(back, health) == 12);
    OK(tmt_set(world, back, health, tmt_number(99)));
    REFUSED(tmt_load(world, "Save(version: 1, wor"), TMT_BAD_DATA, "save");
    EXPECT(number_of(back, health) == 99);
    OK(tmt_load(world, save));
    EXPECT(number_of(wolf, health) == 12);
    OK(tmt_load_report(world, TMT_TEXT, &text));
    EXPECT(!text);

    TmtFile file = {"cat.npc", (const uint8_t *)"archetype Cat {}", 16};
    TmtProgram *cats;
    OK(tmt_program_compile("cat.npc", &file, 1, &cats));
    OK(tmt_world_new(cats, 7, &copy));
    OK(tmt_load(copy, save));
    OK(tmt_load_report(copy, TMT_TEXT, &text));
    EXPECT(text_has("no archetype `Wolf`, which leaves 2 agents frozen"));
    OK(tmt_load_report(copy, TMT_JSON, &text));
    EXPECT(text_has("{\"state\":[\"there is no "));
    tmt_world_free(copy);
    tmt_program_free(cats);
    REFUSED(tmt_write_atomically("absent/a.ron", save), TMT_BAD_FILE, "absent/a.ron");
    tmt_text_free(save);
    tmt_text_free(alone);
}

static void the_current_choice_outlasts_a_save(void) {
    see(wolf, 3);
    OK(tmt_decide(world, wolf, TMT_DEFAULT_ENTRY, &made));
    OK(tmt_advance(world, 2.5));
    OK(tmt_save(world, &text));
    fresh_world();
    OK(tmt_load(world, text));
    tmt_text_free(text);
    OK(tmt_current(world, wolf, TMT_DEFAULT_ENTRY, &made, &real));
    EXPECT(made->action == chase && made->steps[0].args[0].data.item == 3);
    EXPECT(made->ticket == 1 && made->score == 0.5 && !made->changed && real == 2.5);
    OK(tmt_current(world, cub, TMT_DEFAULT_ENTRY, &made, &real));
    EXPECT(made->ticket == 0 && made->step_count == 0 && real == 0);
    NEEDS("age", tmt_current(world, wolf, TMT_DEFAULT_ENTRY, &made, NULL));
}

static void packing(void) {
    // Six circles ring a seventh in a circle of three times their radius.
    TmtPoint center = {10, 20, 5}, spots[4];
    OK(tmt_pack_circles(center, 3, 1, spots, 4, &count));
    EXPECT(count == 7 && spots[3].x == 10 && spots[3].y == 20 && spots[3].z == 5);
    REFUSED(tmt_pack_circles(center, 3, 0, spots, 4, &count), TMT_BAD_VALUE, "radius");
}

static void await_report(TmtSource *source, TmtFormat format) {
    struct timespec pause = {0, 20000000};
    text = NULL;
    for (int tries = 0; !text && tries < 3000; tries++) {
        nanosleep(&pause, NULL);
        OK(tmt_source_apply(source, world, format, &flag, &text));
    }
}

static void edits(void) {
    TmtSource *source;
    REFUSED(tmt_source_load("absent.npc", &source), TMT_BAD_FILE, "absent.npc");
    REFUSED(tmt_source_poll("wolf.npc", -1, &source), TMT_BAD_VALUE, "-1");
    OK(tmt_write_atomically("wolf.npc", WOLF));
    OK(tmt_write_atomically("rain.csv", RAIN));
    OK(tmt_source_poll("wolf.npc", 0.02, &source));
    OK(tmt_source_apply(source, world, TMT_TEXT, &flag, &text));
    EXPECT(!flag && !text);
    OK(tmt_emit(world, wolf, bitten, 10));

    OK(tmt_write_atomically("rain.csv", "event,feer\nbitten,70%\n"));
    await_report(source, TMT_JSON);
    EXPECT(!flag && text_has("\"code\":\"unknown-name\""));
    OK(tmt_write_atomically("rain.csv", "event,fear\nbitten,20%\n"));
    await_report(source, TMT_TEXT);
    EXPECT(flag && text_has("reloaded"));
    OK(tmt_emit(world, wolf, bitten, 10));
    EXPECT(fabs(number_of(wolf, fear) - (7 + 2)) < 1e-9);
    OK(tmt_source_reload(source, world, TMT_JSON, &flag, &text));
    EXPECT(flag && text_has("\"changed\":[]"));
    tmt_source_free(source);

    static char ron[1 << 16];
    FILE *file = fopen("built.ron", "rb");
    EXPECT(file && fread(ron, 1, sizeof ron - 1, file) > 0 && fclose(file) == 0);
    TmtProgram *built;
    REFUSED(tmt_program_from_ron(ron + 9, &built), TMT_BAD_DATA, "IR");
    OK(tmt_program_from_ron(ron, &built));
    OK(tmt_world_reload(world, built, TMT_TEXT, &text));
    EXPECT(text_has("hunger") && fabs(number_of(wolf, fear) - 9) < 1e-9);
    tmt_program_free(built);
}

static void bad_text(void) {
    TmtSource *source;
    TmtProgram *none = NULL;
    TmtHandle found;
    TmtFile file = {"a.npc", (const uint8_t *)"action \0\xff", 9};
    REFUSED(tmt_program_compile("a.npc", &file, 1, &none), TMT_BAD_FILE, "a.npc:1:");
    EXPECT(none == NULL);
    REFUSED(tmt_spawn(world, "Wo\xfflf", 1, &wolf), TMT_BAD_UTF8, "byte 3 of `archetype`");
    REFUSED(tmt_handle(world, TMT_KIND_VAR, "\xc3", &found), TMT_BAD_UTF8, "`name`");
    REFUSED(tmt_source_watch("\xff.npc", &source), TMT_BAD_UTF8, "`path`");
    REFUSED(tmt_load(world, "\xff"), TMT_BAD_UTF8, "`save`");
}

static void items_claims_and_jobs(void) {
    static const char GUARD[] =
        "enum Role { melee, voice }\n"
        "sense foes { distance: 0.. }\n"
        "event hit(foes)\n"
        "action close(foes), strike(foes), avenge(foes)\n"
        "archetype Guard {\n"
        "  memory rival: foes\n"
        "  tank threat for f in foes { range 0..100 }\n"
        "  rain {\n | event | threat |\n | hit | 50% |\n }\n"
        "  motive fight for f in foes {\n"
        "    when f.threat > 0\n claim f as melee\n claim voice\n"
        "    stage close(f) { lasts 2s }\n stage strike(f)\n"
        "  }\n"
        "  motive avenge { do avenge(rival) }\n"
        "  decide first { fight, avenge }\n"
        "}\n";
    TmtFile file = {"guard.npc", (const uint8_t *)GUARD, sizeof GUARD - 1};
    TmtProgram *guards;
    tmt_world_free(world);
    OK(tmt_program_compile("guard.npc", &file, 1, &guards));
    OK(tmt_world_new(guards, 7, &world));
    tmt_program_free(guards);
    TmtAgent guard, holders[2];
    TmtHandle threat = handle(TMT_KIND_VAR, "threat"), rival = handle(TMT_KIND_VAR, "rival");
    TmtHandle foes = handle(TMT_KIND_SENSE, "foes"), hit = handle(TMT_KIND_EVENT, "hit");
    uint64_t foe = UINT64_MAX;
    OK(tmt_spawn(world, "Guard", 4, &guard));

    const TmtFault *faults;
    TmtFaultCause cause;
    OK(tmt_decide(world, guard, TMT_DEFAULT_ENTRY, &made));
    OK(tmt_take_faults(world, &faults, &count));
    OK(tmt_fault_cause(world, 0, &cause));
    EXPECT(count == 1 && cause == TMT_FAULT_NOTHING);
    REFUSED(tmt_fault_cause(world, 1, &cause), TMT_BAD_VALUE, "no fault 1");

    TmtPart *part;
    OK(tmt_set_level(world, guard, threat, foe, 4));
    OK(tmt_emit_by(world, guard, hit, 10, foe));
    OK(tmt_split(world, 0, &part, 1, &count));
    OK(tmt_part_emit_by(part, guard, hit, 40, foe));
    OK(tmt_part_get_level(part, guard, threat, foe, &real));
    EXPECT(real == 4 + 0.5 * (10 + 40));
    OK(tmt_part_set_level(part, guard, threat, 2, 500));
    OK(tmt_join(world));
    OK(tmt_get_level(world, guard, threat, 2, &real));
    EXPECT(real == 100);
    REFUSED(tmt_set_level(world, guard, threat, 2, NAN), TMT_BAD_VALUE, "NaN");
    REFUSED(tmt_get_level(world, guard, rival, 2, &real), TMT_WRONG_TYPE, "rival");

    TmtStage stage;
    OK(tmt_see(world, guard, foes, &foe, 1, NULL, 0));
    OK(tmt_decide(world, guard, TMT_DEFAULT_ENTRY, &made));
    OK(tmt_stage(world, guard, TMT_DEFAULT_ENTRY, &stage));
    EXPECT(stage.index == 0 && stage.count == 2 && stage.after == TMT_STAGE_NONE);
    OK(tmt_advance(world, 2));
    OK(tmt_decide(world, guard, TMT_DEFAULT_ENTRY, &made));
    OK(tmt_stage(world, guard, TMT_DEFAULT_ENTRY, &stage));
    EXPECT(stage.index == 1 && stage.after == TMT_STAGE_LASTED);
    OK(tmt_claims(world, foes, foe, handle(TMT_KIND_VARIANT, "melee"), holders, 2, &count));
    EXPECT(count == 1 && holders[0].key == 4);
    OK(tmt_claims(world, 0, 0, handle(TMT_KIND_VARIANT, "voice"), NULL, 0, &count));
    EXPECT(count == 1);
    OK(tmt_claims(world, foes, foe, 0, NULL, 0, &count));
    EXPECT(count == 0);
    REFUSED(tmt_claims(world, 0, 0, 0, NULL, 0, &count), TMT_BAD_VALUE, "a sense");

    OK(tmt_set(world, guard, rival, tmt_item(foe)));
    OK(tmt_get(world, guard, rival, &value));
    EXPECT(value.type == TMT_ITEM && value.data.item == foe);
    OK(tmt_forget(world, foes, foe));
    OK(tmt_get(world, guard, rival, &value));
    OK(tmt_stage(world, guard, TMT_DEFAULT_ENTRY, &stage));
    EXPECT(value.type == TMT_NOTHING && stage.count == 0);
    OK(tmt_set(world, guard, rival, tmt_nothing()));

    NEEDS("level", tmt_get_level(world, guard, threat, foe, NULL));
    NEEDS("stage", tmt_stage(world, guard, TMT_DEFAULT_ENTRY, NULL));
    NEEDS("agents", tmt_claims(world, foes, foe, 0, NULL, 1, &count));
    NEEDS("world", tmt_forget(NULL, foes, foe));
}

static void null_objects(void) {
    TmtHandle found;
    TmtProposal *proposal;
    TmtSearch *search;
    const TmtFault *faults;
    const TmtStep *steps;
    TmtColumn column = {health, &real, 0, TMT_NUMBER};
    NEEDS("program", tmt_world_new(NULL, 0, &world));
    NEEDS("source", tmt_source_program(NULL, &program));
    NEEDS("source", tmt_source_apply(NULL, world, TMT_TEXT, &flag, &text));
    NEEDS("source", tmt_source_reload(NULL, world, TMT_TEXT, &flag, &text));
    NEEDS("proposal", tmt_proposal_steps(NULL, &steps, &count, &real));
    NEEDS("proposal", tmt_commit(world, NULL, &made));
    NEEDS("search", tmt_search_run(NULL, 1, &real));
    NEEDS("search", tmt_search_best(NULL, &proposal));
    NEEDS("search", tmt_search_explain(NULL, TMT_TEXT, &text));
    const TmtStatus without_a_world[] = {
        tmt_world_clone(NULL, &world), tmt_world_reload(NULL, program, TMT_TEXT, &text),
        tmt_spawn(NULL, "Wolf", 1, &wolf), tmt_despawn(NULL, wolf), tmt_agent(NULL, 1, &wolf),
        tmt_agents(NULL, NULL, 0, &count), tmt_archetype(NULL, wolf, &text), tmt_advance(NULL, 1),
        tmt_advance_agent(NULL, wolf, 1), tmt_get_dial(NULL, &real, NULL), tmt_set_time(NULL, 1),
        tmt_set_day(NULL, 1), tmt_set_work_limit(NULL, 1), tmt_keep_events(NULL, 1),
        tmt_take_faults(NULL, &faults, &count), tmt_handle(NULL, TMT_KIND_VAR, "a", &found),
        tmt_field(NULL, prey, "a", &found), tmt_name(NULL, prey, &text),
        tmt_set(NULL, wolf, health, value), tmt_get(NULL, wolf, health, &value),
        tmt_set_world(NULL, health, value), tmt_get_world(NULL, health, &value),
        tmt_emit(NULL, wolf, bitten, 1), tmt_set_column(NULL, column, 1),
        tmt_see(NULL, wolf, prey, NULL, 0, NULL, 0), tmt_decide(NULL, wolf, 0, &made),
        tmt_decide_all(NULL, 0, &made, &count), tmt_explain(NULL, wolf, 0, TMT_TEXT, &text),
        tmt_finish(NULL, wolf, 1, &flag), tmt_fail(NULL, wolf, 1, &flag),
        tmt_finish_in(NULL, wolf, 0), tmt_fail_in(NULL, wolf, 0),
        tmt_evaluate(NULL, wolf, 0, &proposal), tmt_search_new(NULL, wolf, 0, &search),
        tmt_save(NULL, &text), tmt_load(NULL, ""), tmt_save_agent(NULL, wolf, &text),
        tmt_load_agent(NULL, "", &wolf),
    };
    for (size_t i = 0; i < sizeof without_a_world / sizeof *without_a_world; i++)
        EXPECT(without_a_world[i] == TMT_NULL_POINTER);
    tmt_text_free(NULL);
    tmt_program_free(NULL);
    tmt_source_free(NULL);
    tmt_world_free(NULL);
    tmt_proposal_free(NULL);
    tmt_search_free(NULL);
}

static void null_arguments_change_nothing(void) {
    TmtColumn column = {distance, NULL, 0, TMT_POINT};
    TmtPoint center = {0, 0, 0};
    uint64_t id = 1;
    NEEDS("archetype", tmt_spawn(world, NULL, 1, &wolf));
    NEEDS("agent", tmt_spawn(world, "Wolf", 1, NULL));
    NEEDS("decision", tmt_decide(world, wolf, TMT_DEFAULT_ENTRY, NULL));
    NEEDS("count", tmt_decide_all(world, TMT_DEFAULT_ENTRY, &made, NULL));
    NEEDS("ids", tmt_see(world, wolf, prey, NULL, 1, NULL, 0));
    NEEDS("columns", tmt_see(world, wolf, prey, &id, 1, NULL, 1));
    NEEDS("values", tmt_see(world, wolf, prey, &id, 1, &column, 1));
    NEEDS("files", tmt_program_compile("a.npc", NULL, 1, &program));
    NEEDS("ron", tmt_program_from_ron(NULL, &program));
    NEEDS("source", tmt_source_load("a.npc", NULL));
    NEEDS("spots", tmt_pack_circles(center, 3, 1, NULL, 1, &count));
    NEEDS("content", tmt_write_atomically("a.ron", NULL));
    OK(tmt_agents(world, NULL, 0, &count));
    OK(tmt_decide(world, wolf, TMT_DEFAULT_ENTRY, &made));
    EXPECT(count == 2 && made->changed && made->ticket == 1);
    NEEDS("was_current", tmt_finish(world, wolf, 1, NULL));
    OK(tmt_finish(world, wolf, 1, &flag));
    EXPECT(flag);
}

static void contracts_the_inspector_and_recordings(void) {
    TmtSource *source;
    OK(tmt_write_atomically("wolf.npc", WOLF));
    OK(tmt_write_atomically("rain.csv", RAIN));
    OK(tmt_source_load("wolf.npc", &source));
    REFUSED(tmt_source_set_contract(source, "{"), TMT_BAD_FILE, "not a contract");
    REFUSED(tmt_source_set_contract(source, "{\"version\": 1}"), TMT_BAD_FILE, "broken-contract");
    OK(tmt_source_set_contract(source, "{\"version\": 1, \"allows_other_actions\": true, \"archetypes\": [\"Wolf\"]}"));
    OK(tmt_write_atomically("wolf.npc", "archetype Hound {}"));
    OK(tmt_source_reload(source, world, TMT_FORMAT_TEXT, &flag, &text));
    EXPECT(!flag && text_has("the game uses the archetype `Wolf`"));

    OK(tmt_inspector_name(source, 10, "nobody listens yet"));
    OK(tmt_source_inspect(source, true));
    OK(tmt_inspector_select(source, 10));
    OK(tmt_source_apply(source, world, TMT_FORMAT_TEXT, &flag, &text));
    OK(tmt_inspector_paused(source, &flag));
    EXPECT(!flag);
    tmt_source_free(source);

    TmtRecorder *whole, *last;
    REFUSED(tmt_recorder_to_file(world, "rain.csv", &whole), TMT_BAD_FILE, "other than a recording");
    OK(tmt_recorder_to_file(world, "whole.jsonl", &whole));
    OK(tmt_recorder_buffered(world, 1 << 20, &last));
    OK(tmt_emit(world, wolf, bitten, 100));
    OK(tmt_decide(world, wolf, TMT_DEFAULT_ENTRY, &made));
    OK(tmt_recorder_record(whole, world));
    OK(tmt_recorder_save(last, world, "last.jsonl"));
    tmt_recorder_free(whole);
    tmt_recorder_free(last);
}

int main(void) {
    void (*const tests[])(void) = {
        layouts_never_change, agents_come_and_go, values_and_clocks, columns, decisions_and_tickets,
        faults_and_limits, slices_and_proposals, saves_and_clones, packing, edits, bad_text,
        null_objects, null_arguments_change_nothing, the_current_choice_outlasts_a_save,
        several_columns_and_skipped_agents, values_at_spawn, parts_on_threads,
        items_claims_and_jobs, contracts_the_inspector_and_recordings,
    };
    TmtFile files[] = {
        {"wolf.npc", (const uint8_t *)WOLF, sizeof WOLF - 1},
        {"rain.csv", (const uint8_t *)RAIN, sizeof RAIN - 1},
    };
    EXPECT(!strcmp(tmt_last_error(), ""));
    OK(tmt_program_compile("wolf.npc", files, 2, &program));
    for (size_t t = 0; t < sizeof tests / sizeof *tests; t++) {
        fresh_world();
        tests[t]();
    }
    tmt_program_free(program);
    tmt_world_free(world);
    printf("%zu passed\n", sizeof tests / sizeof *tests);
    return EXIT_SUCCESS;
}
