// The interface as a C caller meets it, mistakes included.
#include <string.h>

#include "check.h"

static const CaromInput IDLE = {{0, 0}, {0, 0}, 0}, FIRE = {{0, 0}, {0, 0}, 1};
static const CaromVec2 ORIGIN = {0, 0}, UP = {0, CAROM_ONE};

static uint64_t checksum(const CaromWorld *world) {
    uint64_t sum;
    OK(carom_world_checksum(world, &sum));
    return sum;
}

static void bad_text_is_refused_with_its_cause(CaromRules *rules, CaromWorld *world) {
    CHECK(carom_rules_from_toml("[ship]\nspeed = 500", &rules) == CAROM_STATUS_BAD_TEXT);
    CHECK(!rules && strstr(carom_last_error(), "line 2: ship.speed"));
    CHECK(carom_rules_from_toml("# \xff", &rules) == CAROM_STATUS_BAD_TEXT);
    CHECK(carom_world_from_json("{}", &world) == CAROM_STATUS_BAD_TEXT && !world);
}

static void null_pointers_are_refused(CaromRules *rules, CaromWorld *world) {
    CaromRules *no_rules;
    CaromWorld *no_world;
    CaromLedger *no_ledger;
    CaromInput input;
    CaromSizes sizes;
    CaromState state;
    CaromScore score;
    CaromShot shot;
    CaromBulletId id = {0, 0, 0};
    CaromVec2 at;
    uint64_t sum, before = checksum(world);
    size_t count;
    const CaromStatus statuses[] = {
        carom_rules_from_toml(NULL, &no_rules),
        carom_rules_from_toml("", NULL),
        carom_rules_sizes(NULL, &sizes),
        carom_rules_walls(NULL, NULL, 0, &count),
        carom_rules_walls(rules, NULL, 64, &count),
        carom_rules_walls(rules, NULL, 0, NULL),
        carom_input_from_floats(0, 0, 0, 0, 0, NULL),
        carom_world_new(NULL, &no_world),
        carom_world_rules(NULL, &no_rules),
        carom_world_step(NULL, &IDLE, &IDLE),
        carom_world_step(world, NULL, &IDLE),
        carom_world_events(NULL, NULL, 0, &count),
        carom_world_bullets(NULL, NULL, 0, &count),
        carom_world_positions(NULL, NULL, 0, &count),
        carom_world_state(NULL, &state),
        carom_world_checksum(NULL, &sum),
        carom_world_copy(NULL, NULL),
        carom_world_copy(NULL, world),
        carom_world_copy(world, NULL),
        carom_world_to_json(NULL, NULL, 0, &count),
        carom_world_from_json(NULL, &no_world),
        carom_world_place_ship(NULL, 0, UP),
        carom_world_place_ship_near(NULL, 0, UP, &at),
        carom_world_place_ship_near(world, 0, UP, NULL),
        carom_world_face_ship(NULL, 0, UP),
        carom_world_set_health(NULL, 0, 1),
        carom_world_set_speed(NULL, 0, 1),
        carom_world_set_cooldown(NULL, 0, 1),
        carom_world_shot(NULL, 0, UP, &shot),
        carom_world_launch(world, 0, NULL, &id),
        carom_bot_new(0, 0, NULL),
        carom_bot_input(NULL, world, 0, &input),
        carom_ledger_new(NULL, 0, &no_ledger),
        carom_ledger_claim(NULL, 0, &id, 1, 1),
        carom_ledger_complete(NULL, 0, 1),
        carom_ledger_score(NULL, &score),
    };
    for (size_t call = 0; call < sizeof statuses / sizeof *statuses; call++) {
        CHECK(statuses[call] == CAROM_STATUS_NULL_POINTER);
    }
    CHECK(carom_world_step(world, &IDLE, NULL) && !strcmp(carom_last_error(), "`one` is null"));
    CHECK(checksum(world) == before);
    carom_rules_free(NULL);
    carom_world_free(NULL);
    carom_bot_free(NULL);
    carom_ledger_free(NULL);
}

static void a_short_buffer_is_left_alone(CaromRules *rules, CaromWorld *world) {
    CaromBullet bullets[2] = {{.damage = 999}, {.damage = 999}};
    size_t count;
    OK(carom_world_step(world, &FIRE, &FIRE));
    CHECK(carom_world_bullets(world, bullets, 1, &count) == CAROM_STATUS_SHORT_BUFFER);
    CHECK(count == 2 && bullets[0].damage == 999);
    OK(carom_world_bullets(world, bullets, 2, &count));
    CHECK(bullets[0].damage == 5 && bullets[1].id.seat == 1 && bullets[1].velocity.y < 0);
    CHECK(carom_world_events(world, NULL, 0, &count) == CAROM_STATUS_SHORT_BUFFER && count == 2);
    CHECK(carom_rules_walls(rules, NULL, 0, &count) == CAROM_STATUS_SHORT_BUFFER && count == 7);
}

static void a_refused_edit_changes_nothing(CaromRules *rules, CaromWorld *world) {
    (void)rules;
    uint64_t before = checksum(world);
    CaromShot too_fast = {UP, {INT32_MIN, INT32_MAX}, 1, 1};
    CaromBulletId id;
    CaromBot *bot;
    CHECK(carom_world_place_ship(world, 0, ORIGIN) == CAROM_STATUS_REFUSED);
    CHECK(carom_world_face_ship(world, 0, ORIGIN) == CAROM_STATUS_REFUSED);
    CHECK(carom_world_set_health(world, 0, 10001) == CAROM_STATUS_REFUSED);
    CHECK(carom_world_set_speed(world, 0, -1) == CAROM_STATUS_REFUSED);
    CHECK(carom_world_launch(world, 0, &too_fast, &id) == CAROM_STATUS_REFUSED);
    CHECK(carom_world_set_health(world, 2, 1) == CAROM_STATUS_BAD_ARGUMENT);
    CHECK(carom_bot_new(0, 3, &bot) == CAROM_STATUS_BAD_ARGUMENT);
    CHECK(checksum(world) == before);
}

static void copies_and_json_bring_a_world_back(CaromRules *rules, CaromWorld *world) {
    CaromWorld *saved, *loaded;
    static char json[1 << 14];
    size_t count;
    OK(carom_world_new(rules, &saved));
    OK(carom_world_step(world, &FIRE, &IDLE));
    uint64_t before = checksum(world);
    OK(carom_world_copy(saved, world));
    OK(carom_world_copy(saved, saved));
    OK(carom_world_to_json(world, json, sizeof json, &count));
    CHECK(count == strlen(json) + 1);

    OK(carom_world_step(world, &IDLE, &FIRE));
    CHECK(checksum(world) != before);
    OK(carom_world_copy(world, saved));
    OK(carom_world_from_json(json, &loaded));
    CHECK(checksum(world) == before && checksum(loaded) == before);
    carom_world_free(saved);
    carom_world_free(loaded);
}

static void the_ledger_agrees_with_a_match_between_bots(CaromRules *rules, CaromWorld *world) {
    CaromBot *bots[2];
    CaromLedger *ledger;
    CaromState state;
    CaromScore score;
    OK(carom_bot_new(1, 2, &bots[0]));
    OK(carom_bot_new(2, 0, &bots[1]));
    OK(carom_ledger_new(rules, 0, &ledger));
    do {
        CaromInput inputs[2];
        CaromEvent events[256];
        size_t count;
        OK(carom_bot_input(bots[0], world, 0, &inputs[0]));
        OK(carom_bot_input(bots[1], world, 1, &inputs[1]));
        OK(carom_world_step(world, &inputs[0], &inputs[1]));
        OK(carom_world_events(world, events, 256, &count));
        OK(carom_world_state(world, &state));
        for (uint8_t by = 0; by < 2; by++) {
            for (const CaromEvent *event = events; event < events + count; event++) {
                if (event->kind == CAROM_EVENT_KIND_HIT) {
                    OK(carom_ledger_claim(ledger, by, &event->bullet, event->tick, event->damage));
                }
            }
            OK(carom_ledger_complete(ledger, by, state.tick));
        }
    } while (state.outcome.decision == CAROM_DECISION_UNDECIDED);

    OK(carom_ledger_score(ledger, &score));
    CHECK(score.outcome.decision == CAROM_DECISION_KNOCKOUT && score.outcome.tick == state.tick);
    CHECK(score.outcome.winner == state.outcome.winner && score.disputed == 0);
    CHECK(score.health[0] == state.ships[0].health && score.health[1] == state.ships[1].health);
    carom_bot_free(bots[0]);
    carom_bot_free(bots[1]);
    carom_ledger_free(ledger);
}

static void the_space_refuses_null_pointers_and_extremes(CaromRules *rules, CaromWorld *world) {
    (void)world;
    CaromMap *map, *no_map;
    CaromMapBuilder *builder;
    CaromSpace *space, *no_space;
    CaromBody body;
    CaromSpaceBullet bullet;
    CaromHit hit;
    CaromVec2 at;
    uint16_t wall;
    uint32_t number;
    uint64_t id;
    size_t count;
    const CaromFilter all = {0, UINT32_MAX, UINT32_MAX, UINT32_MAX};
    OK(carom_rules_map(rules, &map));
    OK(carom_space_new(map, 1, 1, 0, &space));
    OK(carom_map_builder_new((CaromVec2){CAROM_ONE, CAROM_ONE}, &builder));
    const CaromStatus statuses[] = {
        carom_map_from_toml(NULL, &no_map),
        carom_map_walls(map, NULL, 64, &count),
        carom_map_wall_points(NULL, 0, NULL, 0, &count),
        carom_map_walls_named(map, NULL, NULL, 0, &count),
        carom_map_point(map, NULL, &at),
        carom_map_builder_add_polygon(builder, NULL, 3, 1, &wall),
        carom_map_builder_add_box(builder, ORIGIN, UP, 1, NULL),
        carom_map_builder_build(NULL, &no_map),
        carom_space_new(NULL, 1, 1, 0, &no_space),
        carom_space_clone(NULL, &no_space),
        carom_space_copy(space, NULL),
        carom_space_from_json(map, NULL, &no_space),
        carom_space_step(NULL),
        carom_space_add_body(space, NULL, &id),
        carom_space_set_body(space, NULL),
        carom_space_launch(space, NULL, &id),
        carom_space_positions(space, NULL, 1, &count),
        carom_space_sweep(space, UP, 0, UP, NULL, &hit),
        carom_space_overlaps(space, UP, 1, NULL, NULL, 0, &count),
        carom_space_path(space, NULL, 1, NULL, 0, &count),
        carom_rng_below(NULL, 6, &number),
    };
    for (size_t call = 0; call < sizeof statuses / sizeof *statuses; call++) {
        CHECK(statuses[call] == CAROM_STATUS_NULL_POINTER);
    }

    OK(carom_body_init(UP, CAROM_ONE / 10, &body));
    OK(carom_space_add_body(space, &body, &id));
    const int32_t extremes[] = {INT32_MIN, -1, 0, 1, CAROM_ONE, INT32_MAX};
    for (size_t pick = 0; pick < 6 * 6 * 6 * 6; pick++) {
        int32_t a = extremes[pick % 6], b = extremes[pick / 6 % 6], c = extremes[pick / 36 % 6], d = extremes[pick / 216];
        CaromVec2 from = {a, b}, motion = {d, a};
        OK(carom_body_init(from, c, &body));
        OK(carom_space_bullet_init(from, motion, c, &bullet));
        body.id = id;
        const CaromStatus results[] = {
            carom_space_sweep(space, from, c, motion, &all, &hit),
            carom_space_sweep_all(space, from, c, motion, &all, NULL, 0, &count),
            carom_space_overlaps(space, from, c, &all, NULL, 0, &count),
            carom_space_path(space, &bullet, 10, NULL, 0, &count),
            carom_space_place_body_near(space, id, from, &at),
            carom_space_set_body(space, &body),
            carom_space_set_motion(space, id, motion),
            carom_space_step(space),
            carom_map_builder_add_disc(builder, from, c, 1, &wall),
        };
        for (size_t call = 0; call < sizeof results / sizeof *results; call++) CHECK(results[call] != CAROM_STATUS_PANIC);
    }
    OK(carom_space_copy(space, space));
    CHECK(carom_space_from_json(map, "{} x", &no_space) == CAROM_STATUS_BAD_TEXT);
    carom_map_builder_free(builder);
    carom_space_free(space);
    carom_map_free(map);
}

static void a_client_refuses_mistakes(CaromRules *rules, CaromWorld *world) {
    CaromClientConfig config = {.watch = 1};
    CaromGame game = {.name = "empty"};
    CaromClient *client, *no_client;
    CaromReplay *no_replay;
    CaromView view;
    CaromVerdict verdict;
    uint8_t datagram[CAROM_MAX_DATAGRAM];
    char text[11];
    size_t count;
    CHECK(carom_client_new(&config, &client) == CAROM_STATUS_BAD_ARGUMENT && strstr(carom_last_error(), "room"));
    config = (CaromClientConfig){.setup = "ship.speed = 500"};
    CHECK(carom_client_new(&config, &client) == CAROM_STATUS_BAD_TEXT && strstr(carom_last_error(), "ship.speed"));
    config.setup = NULL;
    OK(carom_client_new(&config, &client));
    const CaromStatus statuses[] = {
        carom_client_new(NULL, &no_client),
        carom_client_new_game(NULL, &config, &no_client),
        carom_client_new_game(&game, &config, &no_client),
        carom_client_advance(NULL, 0, &IDLE, &view),
        carom_client_advance(client, 0, NULL, &view),
        carom_client_advance(client, 0, &IDLE, NULL),
        carom_client_world(client, NULL),
        carom_client_events(client, NULL, 1, &count),
        carom_client_receive(client, 0, NULL, 1),
        carom_client_transmit(client, 0, NULL, sizeof datagram, &count),
        carom_client_destination(NULL, text, sizeof text, &count),
        carom_client_leave(NULL),
        carom_client_status_text(NULL, NULL, 0, &count),
        carom_replay_record(rules, NULL, NULL, NULL, 2, NULL, 0, &count),
        carom_replay_load(NULL, 1, &no_replay),
        carom_replay_verify(NULL),
    };
    for (size_t call = 0; call < sizeof statuses / sizeof *statuses; call++) {
        CHECK(statuses[call] == CAROM_STATUS_NULL_POINTER);
    }
    CHECK(carom_client_advance_game(client, 0, 0, &view) == CAROM_STATUS_BAD_ARGUMENT);
    CHECK(carom_client_advance(client, -1, &IDLE, &view) == CAROM_STATUS_BAD_ARGUMENT);
    CHECK(carom_client_set_delay(client, 31) == CAROM_STATUS_BAD_ARGUMENT);
    CHECK(carom_replay_record(rules, NULL, NULL, &IDLE, 1, NULL, 0, &count) == CAROM_STATUS_BAD_ARGUMENT);
    CHECK(carom_client_world(client, world) == CAROM_STATUS_REFUSED);
    CHECK(carom_client_verdict(client, &verdict) == CAROM_STATUS_REFUSED);
    CHECK(carom_client_status_text(client, text, 10, &count) == CAROM_STATUS_SHORT_BUFFER && count == 11);
    OK(carom_client_status_text(client, text, sizeof text, &count));
    CHECK(!strcmp(text, "Connecting"));

    // A short buffer loses no datagram. Nothing carries them here, so the client gives up.
    OK(carom_client_advance(client, 0, &IDLE, &view));
    CHECK(carom_client_transmit(client, 0, datagram, 100, &count) == CAROM_STATUS_SHORT_BUFFER && count == sizeof datagram);
    OK(carom_client_transmit(client, 0, datagram, sizeof datagram, &count));
    CHECK(count > 0);
    OK(carom_client_receive(client, 0, datagram, count));
    OK(carom_client_destination(client, text, sizeof text, &count));
    CHECK(!strcmp(text, ""));
    OK(carom_client_advance(client, 6, &IDLE, &view));
    CHECK(view.stage == CAROM_STAGE_FAILED && view.failure == CAROM_FAILURE_NO_SERVER && view.seat == -1);
    carom_client_free(client);
}

int main(void) {
    void (*const tests[])(CaromRules *, CaromWorld *) = {
        bad_text_is_refused_with_its_cause, null_pointers_are_refused,
        a_short_buffer_is_left_alone,       a_refused_edit_changes_nothing,
        copies_and_json_bring_a_world_back, the_ledger_agrees_with_a_match_between_bots,
        a_client_refuses_mistakes,          the_space_refuses_null_pointers_and_extremes,
    };
    size_t count = sizeof tests / sizeof *tests;
    for (size_t test = 0; test < count; test++) {
        CaromRules *rules;
        CaromWorld *world;
        OK(carom_rules_from_toml("", &rules));
        OK(carom_world_new(rules, &world));
        tests[test](rules, world);
        carom_world_free(world);
        carom_rules_free(rules);
    }
    printf("C: %zu tests passed\n", count);
    return EXIT_SUCCESS;
}
