// Plays a script of tests/engines, from its game's folder, and prints the results.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "temperament.h"

enum { MOST_KEYS = 16, MOST_ITEMS = 8 };

typedef struct Prey {
    bool is_hurt;
    double distance;
    TmtPoint position;
    TmtHandle kind;
} Prey;

static TmtWorld *world;
static uint64_t tickets[MOST_KEYS];

static void check(TmtStatus status) {
    if (status != TMT_OK) {
        fprintf(stderr, "%s\n", tmt_last_error());
        exit(EXIT_FAILURE);
    }
}

static const char *word(void) { return strtok(NULL, " \n"); }
static double number(void) { return strtod(word(), NULL); }
static uint64_t whole(void) { return strtoull(word(), NULL, 10); }

static TmtHandle handle(TmtKind kind, const char *name) {
    TmtHandle found;
    check(tmt_handle(world, kind, name, &found));
    return found;
}

static TmtValue value(const char *type) {
    if (!strcmp(type, "number")) return tmt_number(number());
    if (!strcmp(type, "bool")) return tmt_bool(whole() == 1);
    if (!strcmp(type, "variant")) return tmt_variant(handle(TMT_KIND_VARIANT, word()));
    if (!strcmp(type, "item")) return tmt_item(whole());
    if (!strcmp(type, "nothing")) return tmt_nothing();
    double x = number();
    return tmt_point(x, number(), 0);
}

static TmtProgram *load(const char *path) {
    TmtSource *source;
    TmtProgram *program;
    check(tmt_source_load(path, &source));
    check(tmt_source_program(source, &program));
    tmt_source_free(source);
    return program;
}

static void see(TmtAgent agent) {
    Prey items[MOST_ITEMS];
    uint64_t ids[MOST_ITEMS];
    size_t count = whole();
    for (size_t i = 0; i < count; i++) {
        ids[i] = whole();
        items[i].distance = number();
        items[i].position = value("point").data.point;
        items[i].is_hurt = whole() == 1;
        items[i].kind = handle(TMT_KIND_VARIANT, word());
    }
    const char *fields[] = {"distance", "position", "is_hurt", "kind"};
    TmtColumn columns[] = {
        {0, &items[0].distance, sizeof(Prey), TMT_NUMBER},
        {0, &items[0].position, sizeof(Prey), TMT_POINT},
        {0, &items[0].is_hurt, sizeof(Prey), TMT_TYPE_BOOL},
        {0, &items[0].kind, sizeof(Prey), TMT_VARIANT},
    };
    TmtHandle prey = handle(TMT_KIND_SENSE, "prey");
    for (size_t f = 0; f < 4; f++) check(tmt_field(world, prey, fields[f], &columns[f].handle));
    check(tmt_see(world, agent, prey, ids, count, columns, 4));
}

static uint64_t bits(double x) {
    uint64_t all;
    memcpy(&all, &x, sizeof all);
    return all;
}

static void print_name(const char *label, TmtHandle of) {
    char *name;
    check(tmt_name(world, of, &name));
    printf(" %s=%s", label, name);
    tmt_text_free(name);
}

static void print(const char *entry, const TmtDecision *made) {
    printf("%s %" PRIu64 " ticket=%" PRIu64 " changed=%d score=%" PRIx64, entry, made->agent.key,
           made->ticket, made->changed, bits(made->score));
    for (size_t e = 0; e < made->ended_count; e++) printf(" ended=%" PRIu64, made->ended[e]);
    for (const TmtStep *step = made->steps; step < made->steps + made->step_count; step++) {
        print_name("do", step->action);
        for (const TmtValue *arg = step->args; arg < step->args + step->arg_count; arg++) {
            TmtData data = arg->data;
            if (arg->type == TMT_NUMBER) printf(" number=%" PRIx64, bits(data.number));
            if (arg->type == TMT_TYPE_BOOL) printf(" bool=%d", data.truth);
            if (arg->type == TMT_VARIANT) print_name("variant", data.variant);
            if (arg->type == TMT_ITEM) printf(" item=%" PRIu64, data.item);
            if (arg->type == TMT_POINT)
                printf(" point=%" PRIx64 ",%" PRIx64, bits(data.point.x), bits(data.point.y));
        }
    }
    putchar('\n');
}

static void decide(const char *entry) {
    const TmtDecision *all;
    size_t count;
    check(tmt_decide_all(world, handle(TMT_KIND_ENTRY, entry), &all, &count));
    for (uint64_t key = 0; key < MOST_KEYS; key++) {
        for (const TmtDecision *made = all; made < all + count; made++) {
            if (made->agent.key != key) continue;
            if (!strcmp(entry, "main")) tickets[key] = made->ticket;
            print(entry, made);
        }
    }
}

static void see_near(TmtAgent agent) {
    uint64_t ids[MOST_ITEMS];
    double distances[MOST_ITEMS];
    TmtHandle sense = handle(TMT_KIND_SENSE, word());
    size_t count = whole();
    for (size_t i = 0; i < count; i++) {
        ids[i] = whole();
        distances[i] = number();
    }
    TmtColumn column = {0, distances, 0, TMT_NUMBER};
    check(tmt_field(world, sense, "distance", &column.handle));
    check(tmt_see(world, agent, sense, ids, count, &column, 1));
}

// `-` is none.
static TmtHandle optional(TmtKind kind, const char *name) {
    return strcmp(name, "-") ? handle(kind, name) : 0;
}

static void print_claims(void) {
    TmtAgent holders[MOST_KEYS];
    size_t count;
    TmtHandle sense = optional(TMT_KIND_SENSE, word());
    uint64_t item = whole();
    TmtHandle variant = optional(TMT_KIND_VARIANT, word());
    check(tmt_claims(world, sense, item, variant, holders, MOST_KEYS, &count));
    printf("claims");
    for (size_t i = 0; i < count; i++) printf(" %" PRIu64, holders[i].key);
    putchar('\n');
}

static void ask(const char *call, TmtAgent agent) {
    if (!strcmp(call, "level")) {
        double level;
        TmtHandle var = handle(TMT_KIND_VAR, word());
        check(tmt_get_level(world, agent, var, whole(), &level));
        printf("level %" PRIx64 "\n", bits(level));
    }
    if (!strcmp(call, "memory")) {
        TmtValue held;
        check(tmt_get(world, agent, handle(TMT_KIND_VAR, word()), &held));
        if (held.type == TMT_NOTHING) puts("memory nothing");
        else printf("memory %" PRIu64 "\n", held.data.item);
    }
    if (!strcmp(call, "stage")) {
        const char *ends[] = {"none", "finished", "until", "lasted", "timeout", "limit", "fault"};
        TmtStage stage;
        check(tmt_stage(world, agent, TMT_DEFAULT_ENTRY, &stage));
        if (stage.count == 0) puts("stage none");
        else printf("stage %" PRIu32 " of %" PRIu32 " after %s\n", stage.index, stage.count, ends[stage.after]);
    }
}

static void call_on_agent(const char *call, uint64_t key) {
    TmtAgent agent;
    bool was_current;
    if (!strcmp(call, "spawn")) check(tmt_spawn(world, word(), key, &agent));
    check(tmt_agent(world, key, &agent));
    if (!strcmp(call, "despawn")) check(tmt_despawn(world, agent));
    if (!strcmp(call, "see")) see(agent);
    if (!strcmp(call, "finish")) check(tmt_finish(world, agent, tickets[key], &was_current));
    if (!strcmp(call, "fail")) check(tmt_fail(world, agent, tickets[key], &was_current));
    if (!strcmp(call, "set")) {
        TmtHandle var = handle(TMT_KIND_VAR, word());
        check(tmt_set(world, agent, var, value(word())));
    }
    ask(call, agent);
    if (!strcmp(call, "near")) see_near(agent);
    if (!strcmp(call, "set_level")) {
        TmtHandle var = handle(TMT_KIND_VAR, word());
        uint64_t item = whole();
        check(tmt_set_level(world, agent, var, item, number()));
    }
    if (!strcmp(call, "emit_by")) {
        TmtHandle event = handle(TMT_KIND_EVENT, word());
        double amount = number();
        check(tmt_emit_by(world, agent, event, amount, whole()));
    }
    if (!strcmp(call, "emit")) {
        TmtHandle event = handle(TMT_KIND_EVENT, word());
        check(tmt_emit(world, agent, event, number()));
    }
}

int main(void) {
    TmtProgram *game = load("game.npc"), *edited = load("edited.npc");
    check(tmt_world_new(game, 7, &world));
    char line[512];
    while (fgets(line, sizeof line, stdin)) {
        const char *call = strtok(line, " \n");
        if (!strcmp(call, "edit")) {
            char *report;
            check(tmt_world_reload(world, edited, TMT_FORMAT_TEXT, &report));
            tmt_text_free(report);
        } else if (!strcmp(call, "world")) {
            const char *name = word();
            TmtValue given = value(word());
            check(!strcmp(name, "time") ? tmt_set_time(world, given.data.number)
                                        : tmt_set_world(world, handle(TMT_KIND_VAR, name), given));
        } else if (!strcmp(call, "forget")) {
            TmtHandle sense = handle(TMT_KIND_SENSE, word());
            check(tmt_forget(world, sense, whole()));
        } else if (!strcmp(call, "claims")) {
            print_claims();
        } else if (!strcmp(call, "tick")) {
            check(tmt_advance(world, number()));
            decide("main");
            decide("speech");
        } else if (strcmp(call, "#")) {
            call_on_agent(call, whole());
        }
    }
    tmt_world_free(world);
    tmt_program_free(game);
    tmt_program_free(edited);
    return EXIT_SUCCESS;
}
