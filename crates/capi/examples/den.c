// Three wolves hunt two deer. Edit the behaviour file while it runs, and press Enter to stop.
// It is both C99 and C++11.
//
//     den FILE

#include <inttypes.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

#include "temperament.h"

enum { WOLVES = 3, DEER = 2, FRAMES_PER_SECOND = 10 };

typedef struct Wolf {
    TmtAgent agent;
    double x;
    double health;
} Wolf;

typedef struct Names {
    TmtHandle health, prey, distance, bitten, fed, flee, chase;
} Names;

static const uint64_t deer_ids[DEER] = {101, 102};

static void check(TmtStatus status) {
    if (status != TMT_OK) {
        fprintf(stderr, "%s\n", tmt_last_error());
        exit(EXIT_FAILURE);
    }
}

// Handles outlive reloads, so they are looked up once.
static Names look_up(const TmtWorld *world) {
    Names names;
    check(tmt_handle(world, TMT_KIND_VAR, "health", &names.health));
    check(tmt_handle(world, TMT_KIND_SENSE, "prey", &names.prey));
    check(tmt_field(world, names.prey, "distance", &names.distance));
    check(tmt_handle(world, TMT_KIND_EVENT, "bitten", &names.bitten));
    check(tmt_handle(world, TMT_KIND_EVENT, "fed", &names.fed));
    check(tmt_handle(world, TMT_KIND_ACTION, "flee", &names.flee));
    check(tmt_handle(world, TMT_KIND_ACTION, "chase", &names.chase));
    return names;
}

static double deer_x(uint64_t id) { return id == deer_ids[0] ? 4.0 : 17.0; }

static void sense(TmtWorld *world, const Names *names, const Wolf *wolves) {
    // No wolf is ever despawned, so each one's index is its place in `wolves`.
    TmtColumn health = {names->health, &wolves[0].health, sizeof(Wolf), TMT_NUMBER};
    check(tmt_set_column(world, health, WOLVES));

    // All that the wolves see is one list, of which each has a span.
    TmtSpan spans[WOLVES];
    uint64_t ids[WOLVES * DEER];
    double distances[WOLVES * DEER];
    uint32_t count = 0;
    for (int w = 0; w < WOLVES; w++) {
        spans[w].start = count;
        spans[w].count = DEER;
        for (int d = 0; d < DEER; d++, count++) {
            ids[count] = deer_ids[d];
            distances[count] = fabs(deer_x(deer_ids[d]) - wolves[w].x);
        }
    }
    TmtColumn distance = {names->distance, distances, 0, TMT_NUMBER};
    check(tmt_see_all(world, names->prey, spans, WOLVES, ids, count, &distance, 1, NULL, NULL));
}

static void act(TmtWorld *world, const Names *names, Wolf *wolf, const TmtDecision *decision) {
    if (decision->action == names->chase) {
        double gap = deer_x(decision->steps[0].args[0].data.item) - wolf->x;
        wolf->x += fmax(-0.5, fmin(0.5, gap));
        if (fabs(gap) <= 0.5) {
            bool was_current;
            check(tmt_finish(world, wolf->agent, decision->ticket, &was_current));
            check(tmt_emit(world, wolf->agent, names->fed, TMT_USUAL_AMOUNT));
        }
    } else if (decision->action == names->flee) {
        wolf->x -= 0.3;
    } else {
        wolf->x += 0.1;
        wolf->health = fmin(100, wolf->health + 1);
    }
}

static void announce(const TmtWorld *world, const TmtDecision *decision, long frame) {
    char *action = NULL;
    if (decision->action != 0) check(tmt_name(world, decision->action, &action));
    printf("%5.1fs  wolf %" PRIu64 ": %s\n", (double)frame / FRAMES_PER_SECOND, decision->agent.key,
           action ? action : "nothing");
    tmt_text_free(action);
}

// False once the player has pressed Enter. This is the only part that needs POSIX.
static bool await_frame(void) {
    struct pollfd input = {0, POLLIN, 0};
    return poll(&input, 1, 1000 / FRAMES_PER_SECOND) <= 0;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: den FILE\n", stderr);
        return EXIT_FAILURE;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);

    TmtSource *source;
    TmtProgram *program;
    TmtWorld *world;
    check(tmt_source_watch(argv[1], &source));
    check(tmt_source_program(source, &program));
    check(tmt_world_new(program, 7, &world));
    tmt_program_free(program);

    Names names = look_up(world);
    Wolf wolves[WOLVES];
    for (int w = 0; w < WOLVES; w++) {
        check(tmt_spawn(world, "Wolf", (uint64_t)w + 1, &wolves[w].agent));
        wolves[w].x = 9.0 * w;
        wolves[w].health = 100;
    }

    for (long frame = 0; await_frame(); frame++) {
        bool loaded;
        char *report;
        check(tmt_source_apply(source, world, TMT_FORMAT_TEXT, &loaded, &report));
        if (report) puts(report);
        tmt_text_free(report);

        if (frame % 40 == 10) {
            Wolf *victim = &wolves[frame / 40 % WOLVES];
            victim->health -= 30;
            check(tmt_emit(world, victim->agent, names.bitten, TMT_USUAL_AMOUNT));
        }
        sense(world, &names, wolves);
        check(tmt_advance(world, 1.0 / FRAMES_PER_SECOND));

        const TmtDecision *decisions;
        size_t count;
        check(tmt_decide_all(world, TMT_DEFAULT_ENTRY, &decisions, &count));
        for (size_t d = 0; d < count; d++) {
            if (decisions[d].changed) announce(world, &decisions[d], frame);
            act(world, &names, &wolves[decisions[d].agent.index], &decisions[d]);
        }
    }

    tmt_source_free(source);
    char *why;
    check(tmt_explain(world, wolves[0].agent, TMT_DEFAULT_ENTRY, TMT_FORMAT_TEXT, &why));
    puts(why);
    tmt_text_free(why);
    tmt_world_free(world);
    return EXIT_SUCCESS;
}
